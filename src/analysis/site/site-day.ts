import type { DaySummary } from '../../store/findings/site-days.js';
import { conductOf } from '../../triage/outcomes/conduct.js';
import { judgeOutcomes, learnOutcomes } from '../../triage/outcomes/judge-outcomes.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { CLIENT_PLACE, severityRank } from '../../triage/rules/rule.js';
import type { History } from '../../triage/site/history.js';
import { type AddFinding, judgeSource } from '../../triage/site/judge-source.js';
import type { Source } from '../../triage/site/sources.js';
import { DayStudy } from '../../triage/site/study-day.js';
import type { DayTraffic } from '../../triage/site/traffic.js';
import type { ChunkColumns } from '../traffic/chunk-columns.js';
import { clientsIn } from './batch-clients.js';
import { DayBatches } from './day-batches.js';
import type { DayRows } from './day-rows.js';
import { DaySurvey } from './day-survey.js';
import { DaySuspects } from './day-suspects.js';
import type { ValueTraits } from './value-traits.js';

const HIGH = severityRank('high');
/** The objects of an empty day, and a fact in the study's table and in the summary. */
const [BYTES_OF_A_DAY, BYTES_PER_FACT] = [8000, 100];

/** One day of one label. It is studied when it is made, and judged once the history has all the days. */
export class SiteDay {
  readonly summary: DaySummary;
  readonly #rows: DayRows;
  readonly #survey: DaySurvey;
  readonly #study: DayStudy;
  readonly #traffic: DayTraffic;
  readonly #batches: DayBatches;
  /** The sources of the batch that was read last. For most days that is the only one. */
  #kept: readonly [batch: number, sources: readonly Source[]] = [-1, []];

  constructor(rules: RuleSet, values: ValueTraits, rows: DayRows, day: number) {
    const parts = rows.partsOf(day);
    const survey = new DaySurvey(day, rules, values, parts);
    const study = new DayStudy(day);
    const suspects = new DaySuspects(survey, study, parts);
    const traffic = survey.traffic(suspects.sharedSteps);
    study.learnTraffic(traffic);
    this.#rows = rows;
    this.#survey = survey;
    this.#study = study;
    this.#traffic = traffic;
    this.#batches = new DayBatches(day, parts, suspects.marks, suspects.ids);
    for (let batch = 0; batch < this.#batches.length; batch++) {
      for (const source of this.#sourcesOf(batch)) {
        study.learnSource(source);
        learnOutcomes(source, day, traffic, study.facts);
      }
    }
    const { requests, served, sizes } = survey;
    this.summary = { day, requests, served, sizes, facts: study.facts.packed() };
  }

  /** About how much memory it takes, apart from `keptRequests`. */
  get bytes(): number {
    return BYTES_OF_A_DAY + this.#survey.bytes + this.#batches.bytes + BYTES_PER_FACT * (this.summary.facts.length / 2);
  }

  /** How many requests it holds as objects. */
  get keptRequests(): number {
    return this.#kept[1].reduce((sum, { steps }) => sum + steps.length, 0);
  }

  dropRequests(): void {
    this.#kept = [-1, []];
  }

  judge(history: History, addFinding: AddFinding): void {
    const traffic = this.#traffic;
    for (let batch = this.#batches.length - 1; batch >= 0; batch--) {
      for (const source of this.#sourcesOf(batch)) {
        const hostile = judgeSource(source, traffic, history, addFinding);
        for (const [request, rule] of judgeOutcomes(conductOf(source, hostile, traffic, history)))
          addFinding(request, rule, CLIENT_PLACE, HIGH);
      }
    }
  }

  #sourcesOf(batch: number): readonly Source[] {
    if (this.#kept[0] === batch) return this.#kept[1];
    this.dropRequests();
    const [rows, parts] = [this.#rows, this.#batches.partsOf(batch)];
    const clients = clientsIn(this.#survey, {
      *[Symbol.iterator](): Generator<[ChunkColumns, Uint32Array]> {
        for (const [chunk, own] of parts) yield [rows.columnsOf(chunk), own];
      },
    });
    this.#kept = [batch, clients.flatMap((client) => this.#study.sourcesOf(client, this.#traffic))];
    return this.#kept[1];
  }
}
