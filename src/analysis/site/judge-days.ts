import type { ChunkExtent } from '../../store/columns/columns.js';
import { CHUNK_SPAN, idRange } from '../../store/columns/line-ids.js';
import {
  IS_SITE_FINDING,
  markAllJudged,
  replaceFindings,
  type StoredFinding,
  unjudgedChunks,
} from '../../store/findings/findings.js';
import {
  countDays,
  daysAsking,
  dueDays,
  hasDueDays,
  labelsWithDueDays,
  markDayDue,
  saveDay,
  saveQuestions,
  settledDays,
} from '../../store/findings/site-days.js';
import type { WriteSession } from '../../store/sessions/session.js';
import type { NumbersById } from '../../text/typed-arrays.js';
import { DAY } from '../../time/calendar.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { judgeDay } from '../../triage/site/judge-day.js';
import { type SiteDay, studyDay } from '../../triage/site/study-day.js';
import { ChunkColumns, DayRows } from './day-rows.js';
import { DaySurvey } from './day-survey.js';
import { TrafficGatherer } from './day-traffic.js';
import { SiteHistory } from './site-history.js';
import { ValueTraits } from './value-traits.js';

/*
 * The site rules judge one day of one label at a time, against a history summed from all the label's days. A day is
 * studied again when its requests change. It is judged again when the history gives a different answer to any question
 * that the rules asked for that day. So the findings equal those of judging everything afresh, in whatever order the
 * logs came.
 */

/**
 * Studied days stay in memory until they are judged, up to this many notable requests. Further days are studied twice.
 */
const MOST_KEPT_REQUESTS = 100_000;
/** This many ids of served paths take about as much memory as one notable request. */
const PATHS_PER_REQUEST = 50;

function study(rules: RuleSet, values: ValueTraits, rows: DayRows, day: number): SiteDay {
  const parts = rows.partsOf(day);
  const survey = new DaySurvey(rules, values, parts);
  return studyDay(day, new TrafficGatherer(day, values, survey).gather(parts));
}

/** Writes the findings of several days together, since many of them may share their chunks. */
class FindingsWriter {
  readonly #session: WriteSession;
  readonly #byChunk = new Map<number, StoredFinding[]>();
  #days: number[] = [];
  #count = 0;

  constructor(session: WriteSession) {
    this.#session = session;
  }

  add(day: number, chunks: readonly ChunkExtent[], findings: readonly StoredFinding[]): void {
    for (const { id } of chunks) if (!this.#byChunk.has(id)) this.#byChunk.set(id, []);
    for (const finding of findings) this.#byChunk.get(Math.floor(finding[0] / CHUNK_SPAN))?.push(finding);
    this.#days.push(day);
    this.#count += findings.length;
    if (this.#count > MOST_KEPT_REQUESTS) this.flush();
  }

  flush(): void {
    const condition = `hit_id BETWEEN ? AND ? AND ${IS_SITE_FINDING} AND time_ms / ${DAY} IN (SELECT value FROM json_each(?))`;
    const days = JSON.stringify(this.#days);
    for (const [id, wanted] of this.#byChunk) replaceFindings(this.#session, wanted, condition, ...idRange(id), days);
    this.#byChunk.clear();
    this.#days = [];
    this.#count = 0;
  }
}

function judgeLabel(session: WriteSession, rules: RuleSet, values: ValueTraits, label: string): void {
  const { db } = session;
  const due = dueDays(db, label);
  const history = new SiteHistory(values.pathFlags.length, countDays(db, label));
  for (const summary of settledDays(db, label)) history.add(summary);
  const dueRows = new DayRows(db, label, due);
  const kept = new Map<number, SiteDay>();
  let keptRequests = 0;
  for (const day of due) {
    const studied = study(rules, values, dueRows, day);
    const { requests, served } = studied.traffic;
    const summary = { day, requests, served, facts: studied.facts.packed() };
    history.add(summary);
    saveDay(db, label, summary);
    keptRequests += studied.sources.reduce(
      (sum, source) => sum + source.requests.length,
      served.length / PATHS_PER_REQUEST,
    );
    if (keptRequests <= MOST_KEPT_REQUESTS || day === due.at(-1)) kept.set(day, studied);
  }
  const outdated = daysAsking(db, label, (day, questions) => history.contradicts(day, questions));
  const days = [...new Set([...due, ...outdated])].sort((a, b) => a - b);
  const rows = days.length === due.length ? dueRows : new DayRows(db, label, days);
  const writer = new FindingsWriter(session);
  for (const day of days) {
    const seen = history.seenFrom(day);
    writer.add(day, rows.chunksOf(day), judgeDay(kept.get(day) ?? study(rules, values, rows, day), seen));
    saveQuestions(db, label, day, seen.questions());
  }
  writer.flush();
}

/** Brings the findings of the site rules up to date with every stored request, in one transaction. */
export function judgeDays(session: WriteSession, rules: RuleSet, pathCodes?: NumbersById): void {
  const { db } = session;
  const chunks = unjudgedChunks(db);
  if (chunks.length === 0 && !hasDueDays(db)) return;
  session.begin();
  for (const chunk of chunks) for (const day of new ChunkColumns(db, chunk).days()) markDayDue(db, chunk.label, day);
  markAllJudged(db);
  const values = new ValueTraits(db, pathCodes);
  for (const label of labelsWithDueDays(db)) judgeLabel(session, rules, values, label);
}
