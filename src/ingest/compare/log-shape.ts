import { areRotations } from '../../input/rotation.js';
import { LINE } from '../../store/chunks/chunk-lines.js';
import type { Chunk, TimeSpan } from '../../store/chunks/chunks.js';
import { depthIn } from '../identity/time-spans.js';
import type { Fingerprints } from './fingerprints.js';
import type { StoredLog } from './stored-log.js';

/** Lines that follow one another in a log, none of which the other log has. */
export interface OwnRun {
  lines: number;
  requests: number;
  /** How many of the requests lie within the other log's span of time, and how far inside it the deepest is. */
  inside: number;
  depth: number;
}

/** Where a log has lines in common with another, and where it has lines of its own. */
export interface LogShape {
  /** The own lines before the first shared line and after the last. */
  readonly before: OwnRun;
  readonly after: OwnRun;
  /** Of the runs between shared lines: the deepest, and one that lies mostly inside, if there are any. */
  readonly between: readonly OwnRun[];
  readonly shared: number;
  /** How many shared lines it starts with. */
  readonly leading: number;
  /** How many shared lines are in each log only once. */
  readonly unrepeated: number;
  /** The span of time of its shared requests, and how far the deepest lies inside its own span and the other's. */
  readonly sharedSpan: TimeSpan;
  readonly sharedDepth: { readonly own: number; readonly other: number };
  /**
   * Whether it shares a stretch of real visitors' requests, as an edited copy does. Two files that merely start alike
   * may be two logs, so between those only a stretch after a line of its own counts.
   */
  readonly sharesVisitors: boolean;
  /** By how much a request is at most older than both its neighbours. */
  readonly lateness: number;
}

/**
 * Two servers both log the checks of a few monitors. They do not log so many requests in a row, from so many clients
 * and for so many paths.
 */
const VISITORS = { requests: 20, clients: 10, paths: 10 };

export function liesMostlyInside({ requests, inside }: OwnRun): boolean {
  return inside > 0 && 2 * inside >= requests;
}

function emptyRun(): OwnRun {
  return { lines: 0, requests: 0, inside: 0, depth: -Infinity };
}

class ShapeBuilder implements LogShape {
  before = emptyRun();
  after = this.before;
  shared = 0;
  leading = 0;
  unrepeated = 0;
  readonly sharedDepth = { own: -Infinity, other: -Infinity };
  readonly sharedSpan = { first_time: null as number | null, last_time: null as number | null };
  sharesVisitors = false;
  lateness = 0;
  #deepest: OwnRun | undefined;
  #inside: OwnRun | undefined;
  readonly #stretch = { requests: 0, clients: new Set<number>(), paths: new Set<number>() };
  #neighbours = [Number.NaN, Number.NaN];
  readonly #log: StoredLog;
  readonly #other: StoredLog;
  readonly #isSameFile: boolean;

  constructor(log: StoredLog, other: StoredLog) {
    this.#log = log;
    this.#other = other;
    this.#isSameFile = areRotations(log.file, other.file);
  }

  get between(): OwnRun[] {
    return [this.#deepest ?? [], this.#inside ?? []].flat();
  }

  /** `time` is given for a single request. */
  addOwn(lines: number, requests: number, time = Number.NaN): void {
    const [run, depth] = [this.after, depthIn(this.#other.wholeSpan, time)];
    run.lines += lines;
    run.requests += requests;
    if (depth >= 0) run.inside++;
    if (depth > run.depth) run.depth = depth;
    if (this.#stretch.requests === 0) return;
    this.#stretch.requests = 0;
    this.#stretch.clients.clear();
    this.#stretch.paths.clear();
  }

  addShared(isUnrepeated: boolean): void {
    const run = this.after;
    if (isUnrepeated) this.unrepeated++;
    if (this.shared > 0 && run.lines > 0) {
      if (!this.#deepest || run.depth > this.#deepest.depth) this.#deepest = run;
      if (liesMostlyInside(run)) this.#inside = run;
    }
    if (this.shared++ === 0 || run.lines > 0) this.after = emptyRun();
    if (this.before.lines === 0 && !this.#deepest) this.leading++;
  }

  addSharedRequest(time: number, client: number, path: number): void {
    const span = this.sharedSpan;
    span.first_time = Math.min(span.first_time ?? time, time);
    span.last_time = Math.max(span.last_time ?? time, time);
    this.sharedDepth.own = Math.max(this.sharedDepth.own, depthIn(this.#log.span, time));
    this.sharedDepth.other = Math.max(this.sharedDepth.other, depthIn(this.#other.span, time));
    if (this.sharesVisitors || (this.leading === this.shared && !this.#isSameFile)) return;
    const { clients, paths } = this.#stretch;
    if (clients.size < VISITORS.clients) clients.add(client);
    if (paths.size < VISITORS.paths) paths.add(path);
    this.sharesVisitors =
      ++this.#stretch.requests >= VISITORS.requests && clients.size >= VISITORS.clients && paths.size >= VISITORS.paths;
  }

  addTime(time: number): void {
    const neighbours = this.#neighbours;
    const dip = Math.min(neighbours[0], time) - neighbours[1];
    if (dip > this.lateness) this.lateness = dip;
    neighbours[0] = neighbours[1];
    neighbours[1] = time;
  }
}

function addChunk(shape: ShapeBuilder, log: StoredLog, chunk: Chunk, [own, theirs]: readonly Fingerprints[]): void {
  const { kinds, fingerprints, times } = log.linesOf(chunk);
  const [clients, paths] = [log.valuesOf(chunk, 'client'), log.valuesOf(chunk, 'path')];
  for (let i = 0, row = 0; i < kinds.length; i++) {
    if (kinds[i] === LINE.other) continue;
    const count = theirs.count(fingerprints[i]);
    const isShared = count > 0;
    if (isShared) shape.addShared(count === 1 && own.count(fingerprints[i]) === 1);
    if (kinds[i] === LINE.request) {
      shape.addTime(times[i]);
      if (isShared) shape.addSharedRequest(times[i], clients[row], paths[row]);
      else shape.addOwn(1, 1, times[i]);
      row++;
    } else if (!isShared) shape.addOwn(1, 0);
  }
}

function shapeOf(log: StoredLog, other: StoredLog, fingerprints: readonly Fingerprints[]): LogShape {
  const shape = new ShapeBuilder(log, other);
  for (const chunk of log.chunks) {
    if (log.mayShare(chunk, other)) addChunk(shape, log, chunk, fingerprints);
    else shape.addOwn(chunk.lines, chunk.requests);
  }
  return shape;
}

export function shapesOf(a: StoredLog, b: StoredLog): [LogShape, LogShape] {
  const [ofA, ofB] = [a.fingerprintsNear(b), b.fingerprintsNear(a)];
  return [shapeOf(a, b, [ofA, ofB]), shapeOf(b, a, [ofB, ofA])];
}
