import { isLikeDeadLink, isNotable, mayBeGain, RECORDS_OF_A_WALK } from '../../triage/site/notable.js';
import type { DayStudy } from '../../triage/site/study-day.js';
import { isSuccess } from '../../triage/site/traffic.js';
import { SCANNING } from '../../triage/site/unknown-paths.js';
import { sizeStep } from '../../triage/site/usual-answers.js';
import type { ChunkColumns } from '../traffic/chunk-columns.js';
import { newActor, StoredRequest } from './day-requests.js';
import type { DayPart } from './day-rows.js';
import type { DaySurvey } from './day-survey.js';
import { ROW, rowsOfSizes } from './row-loops.js';

/**
 * If this many different paths are served with exactly the size that a probe got, they are taken for one catch-all
 * page. In the probe's own directory, chance explains less.
 */
const PATHS_OF_A_COMMON_SIZE = { anywhere: 5, inItsSection: 3 };
/** A site that answers probes with more sizes than this has no catch-all page that a size could show. */
const MOST_SIZES = 10_000;

/** A size that a probe was answered with, and the first few paths that were served with it. */
interface ProbedSize {
  readonly section: number;
  readonly paths: Set<number>;
  readonly inSection: Set<number>;
}

/**
 * The second pass over a day. It marks the notable rows, and finds the suspects: the clients that sent one. No objects
 * are kept for them, and none are ever built for a client that only browsed.
 */
export class DaySuspects {
  /** 1 for each suspect, by the client's id. */
  readonly marks: Uint8Array;
  readonly ids: number[] = [];
  readonly #survey: DaySurvey;
  readonly #study: DayStudy;
  readonly #isRelay: boolean;
  /** These two count by the client's id. */
  readonly #deadLinks: Uint8ClampedArray;
  readonly #records: Uint8ClampedArray;
  readonly #probedSizes = new Map<number, ProbedSize>();
  readonly #mayBeCommon = new Uint8Array(2 ** 16);

  constructor(survey: DaySurvey, study: DayStudy, parts: Iterable<DayPart>) {
    this.#survey = survey;
    this.#study = study;
    this.#isRelay = survey.isRelay;
    this.marks = new Uint8Array(survey.values.clientIdLimit);
    this.#deadLinks = new Uint8ClampedArray(this.marks.length);
    this.#records = new Uint8ClampedArray(this.marks.length);
    for (const { columns } of parts) this.#pickNotable(columns);
    if (this.#probedSizes.size > 0) for (const part of parts) this.#countSizes(part);
  }

  /** The `sizeStep`s of the sizes that many different pages share with a probe's answer, to the byte. */
  get sharedSteps(): number[] {
    const { anywhere, inItsSection } = PATHS_OF_A_COMMON_SIZE;
    return [...this.#probedSizes].flatMap(([size, { paths, inSection }]) =>
      paths.size >= anywhere || inSection.size >= inItsSection ? sizeStep(size) : [],
    );
  }

  #pickNotable(columns: ChunkColumns): void {
    const {
      path: paths,
      query: queries,
      referer: referers,
      kind: kinds,
      client: clients,
      bytes: sizes,
      agent: agents,
    } = columns.all;
    const survey = this.#survey;
    const { values, sections } = survey;
    const states = survey.rowStates(columns.chunk.id);
    for (let row = 0; row < states.length; row++) {
      if (states[row] !== ROW.odd) continue;
      const client = clients[row];
      const query = queries[row];
      const traits = values.path(paths[row]);
      const exchange = values.exchange(kinds[row]);
      const hasReferer = values.isLinked(paths[row], traits, exchange, referers[row]);
      if (mayBeGain(traits, exchange, hasReferer, sizes[row])) this.#suspect(client);
      // One crawler is enough to show that records are public.
      if (
        traits.topic === 'records' &&
        (++this.#records[client] === RECORDS_OF_A_WALK || values.agent(agents[row]) === 'crawler')
      )
        this.#suspect(client);
      const isFound =
        survey.foundIn(columns.chunk.id, row).length > 0 ||
        survey.queryProbe(query, traits, exchange, hasReferer) !== undefined ||
        (exchange.isForeign && (!this.#isRelay || exchange.status === 403));
      if (!isFound && !isNotable(traits, exchange, query !== 0, hasReferer)) continue;
      if (!isFound && isLikeDeadLink(traits, exchange, traits.section !== 0 && sections.has(traits.section))) {
        if (++this.#deadLinks[client] === SCANNING.least) this.#suspect(client);
        continue;
      }
      states[row] = ROW.notable;
      this.#suspect(client);
      if (traits.login || (isSuccess(exchange.status) && (isFound || traits.probe || traits.secret)))
        this.#learnAnswer(new StoredRequest(survey, columns, row, newActor(0, values)));
    }
  }

  #suspect(client: number): void {
    if (this.marks[client] === 0) this.ids.push(client);
    this.marks[client] = 1;
  }

  #learnAnswer(request: StoredRequest): void {
    const { bytes, traits } = request;
    this.#study.learnAnswer(request);
    if (traits.login || this.#probedSizes.has(bytes) || this.#probedSizes.size >= MOST_SIZES) return;
    this.#probedSizes.set(bytes, { section: traits.section, paths: new Set(), inSection: new Set() });
    this.#mayBeCommon[bytes & 0xffff] = 1;
  }

  #countSizes({ columns, rows }: DayPart): void {
    const [paths, kinds, sizes] = columns.several('path', 'kind', 'bytes');
    const { values } = this.#survey;
    for (const row of rowsOfSizes(rows, sizes, this.#mayBeCommon)) {
      const size = this.#probedSizes.get(sizes[row]);
      if (!size || size.paths.size >= PATHS_OF_A_COMMON_SIZE.anywhere) continue;
      const { secret, section } = values.path(paths[row]);
      if (secret || !isSuccess(values.exchange(kinds[row]).status)) continue;
      // Tools spell one file's path in many ways.
      if (this.#survey.foundIn(columns.chunk.id, row).some(({ place }) => place === 'path')) continue;
      size.paths.add(paths[row]);
      if (section !== 0 && section === size.section) size.inSection.add(paths[row]);
    }
  }
}
