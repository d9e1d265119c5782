import { type Chunk, chunkById, rejectedLines, updateReading } from '../store/chunks/chunks.js';
import {
  chunkOfLine,
  lineHashes,
  lineSources,
  replaceLineHashes,
  saveFingerprints,
} from '../store/chunks/line-arrays.js';
import { CHUNK_SPAN } from '../store/columns/batch.js';
import { checksum, fingerprintsOf, runningHashes } from './identity/content-hash.js';
import { forgottenAmong } from './identity/forgotten-lines.js';
import { ParsedLines } from './identity/parsed-lines.js';
import { zoneOf } from './log-zones.js';
import type { Progress, RunContext } from './run-context.js';
import { type Meeting, retryRejected } from './second-reading.js';

/* Known lines are mostly passed over. They are read again if they were rejected, or if the run is a reread. */

/** `ids` are those of the stored lines that these are, or 0. */
function meetings({ session, stored }: RunContext, input: Progress, lines: ParsedLines, ids: Float64Array): Meeting[] {
  const byChunk = new Map<number, Map<number, number>>();
  for (let line = 0; line < ids.length; line++) {
    const [chunkId, index] = [chunkOfLine(ids[line]), ids[line] % CHUNK_SPAN];
    if (chunkId > 0 && !byChunk.get(chunkId)?.set(index, line)) byChunk.set(chunkId, new Map([[index, line]]));
  }
  const hasHad = (id: number): boolean => input.matcher.hasHad(stored, input.position, id);
  const forgotten = new Set(byChunk.size > 0 ? forgottenAmong(session.db, lines, hasHad) : []);
  return [...byChunk].flatMap(([id, known]) => {
    const chunk = chunkById(session.db, id);
    return chunk ? [{ chunk, lines, known, forgotten }] : [];
  });
}

function readAgain(run: RunContext, input: Progress, meeting: Meeting): Promise<number[] | undefined> {
  return run.reread ? run.reread.replace(run, input, meeting) : retryRejected(run, input, meeting);
}

/** Earlier releases stored no fingerprints, growing voids a digest, and `verify --repair` drops whatever was damaged. */
function restoreHashes({ session: { db }, stored }: RunContext, chunk: Chunk, bytes: Buffer): void {
  if (chunk.digest.length > 0) return;
  stored.noteChange(chunk.id);
  if (lineHashes(db, chunk.id).length === 0) replaceLineHashes(db, chunk.id, runningHashes(bytes, chunk.seed));
  saveFingerprints(db, chunk.id, fingerprintsOf(bytes));
  updateReading(db, chunk.id, { digest: checksum(bytes) });
}

/** Accounts for a stored chunk whose bytes an input has next. Returns the chunk as it is afterwards. */
export async function passChunk(
  run: RunContext,
  input: Progress,
  found: Chunk,
  bytes: Buffer,
  earlier?: Buffer,
): Promise<Chunk> {
  const { session, reread } = run;
  const { db } = session;
  const { position, tally } = input;
  restoreHashes(run, found, bytes);
  const chunk = await run.zones.withZone(found, bytes);
  if (!reread) await run.otherOptions.check(db, input.file, chunk, { bytes, state: position.state });
  const isRetry = chunk.read_as !== run.readAs && (chunk.repeats > 0 || rejectedLines(db, chunk.id).length > 0);
  if (!reread && !isRetry) {
    tally.addKnown(chunk.lines);
    return chunk;
  }
  const after = { hash: position.hash, state: { ...position.state, zone: zoneOf(chunk) } };
  const lines = new ParsedLines(await run.parser.parse({ bytes, after, earlier }));
  run.writer.addValues(lines.parsed, false);
  const ids = lineSources(db, chunk).map((source, index) => (source > 0 ? source : chunk.id * CHUNK_SPAN + index));
  const isCounted = new Uint8Array(lines.count);
  let isTried = true;
  for (const meeting of meetings(run, input, lines, ids)) {
    const counted = await readAgain(run, input, meeting);
    for (const line of counted ?? []) isCounted[line] = 1;
    isTried &&= counted !== undefined;
  }
  if (isTried) updateReading(db, chunk.id, { read_as: run.readAs });
  if (reread) updateReading(db, chunk.id, { ...lines.span, state: lines.storedState });
  tally.addParsed(lines, isCounted, position.line);
  return chunkById(db, chunk.id) as Chunk;
}

/** Accounts for the repeats among some lines. Returns the indexes of those that count as new or rejected after all. */
export async function passRepeats(
  run: RunContext,
  input: Progress,
  lines: ParsedLines,
  sources: Float64Array,
): Promise<number[]> {
  const { session, stored, reread, otherOptions } = run;
  const ids = reread ? sources : new Float64Array(sources.length);
  for (let line = 0, checked = 0; line < sources.length && !reread; line++) {
    const chunk = sources[line] === 0 ? undefined : stored.chunk(chunkOfLine(sources[line]));
    if (!chunk) continue;
    if (lines.isRequest(line) && chunk.isRejected(sources[line] % CHUNK_SPAN)) ids[line] = sources[line];
    if (chunk.record.options === run.options || chunk.record.id === checked) continue;
    checked = chunk.record.id;
    await otherOptions.check(session.db, input.file, chunk.record);
  }
  const counted: (number[] | undefined)[] = [];
  for (const meeting of meetings(run, input, lines, ids)) counted.push(await readAgain(run, input, meeting));
  return counted.flatMap((some) => some ?? []);
}
