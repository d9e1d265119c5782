import { markAllJudged, unjudgedChunks } from '../../store/findings/findings.js';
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
import type { RuleSet } from '../../triage/rule-set.js';
import { ChunkColumns } from '../traffic/chunk-columns.js';
import type { StoredTraffic } from '../traffic/stored-traffic.js';
import { BATCH_ROWS } from './day-batches.js';
import { DayRows } from './day-rows.js';
import { FindingsWriter } from './findings-writer.js';
import { SiteDay } from './site-day.js';
import { SiteHistory } from './site-history.js';
import { ValueTraits } from './value-traits.js';

/*
 * The site rules judge one day of one label at a time, against a history summed from all the label's days. A day is
 * studied again when its requests change. It is judged again when the history gives a different answer to any question
 * that the rules asked for that day. So the findings equal those of judging everything afresh, in whatever order the
 * logs came.
 */

/** Studied days stay in memory until they are judged, up to this size. Further days are studied twice. */
const MOST_KEPT_BYTES = 24 * 2 ** 20;
/** Their suspects' requests stay too, up to this many. The others are read again. */
const MOST_KEPT_REQUESTS = BATCH_ROWS;

/** Returns the days that it judged. */
function judgeLabel(session: WriteSession, rules: RuleSet, values: ValueTraits, label: string): number[] {
  const { db } = session;
  const due = dueDays(db, label);
  const history = new SiteHistory(values.pathFlags.length, countDays(db, label));
  for (const summary of settledDays(db, label)) history.add(summary);
  const dueRows = new DayRows(values.traffic, label, due);
  const kept = new Map<number, SiteDay>();
  let [keptBytes, keptRequests] = [0, 0];
  for (const day of due) {
    const studied = new SiteDay(rules, values, dueRows, day);
    const { summary } = studied;
    history.add(summary);
    saveDay(db, label, summary);
    keptBytes += studied.bytes;
    keptRequests += studied.keptRequests;
    const isLast = day === due.at(-1);
    if (keptRequests > MOST_KEPT_REQUESTS && !isLast) studied.dropRequests();
    if (keptBytes <= MOST_KEPT_BYTES || isLast) kept.set(day, studied);
  }
  const outdated = daysAsking(db, label, (day, questions) => history.contradicts(day, questions));
  const days = [...new Set([...due, ...outdated])].sort((a, b) => a - b);
  const rows = days.length === due.length ? dueRows : new DayRows(values.traffic, label, days);
  const writer = new FindingsWriter(session);
  for (const day of days) {
    const seen = history.seenFrom(day);
    const studied = kept.get(day) ?? new SiteDay(rules, values, rows, day);
    kept.delete(day);
    writer.startDay(day, rows.turnTo(day));
    studied.judge(seen, ({ id, isToday }, rule, place, severity) => {
      if (isToday) writer.add(id, rule, place, severity);
    });
    saveQuestions(db, label, day, seen.questions());
  }
  writer.flush();
  return days;
}

/**
 * Brings the findings of the site rules up to date with every stored request, in one transaction. Returns the days whose
 * requests or findings may have changed.
 */
export function judgeDays(session: WriteSession, rules: RuleSet, traffic: StoredTraffic): number[] {
  const { db } = session;
  const chunks = unjudgedChunks(db);
  if (chunks.length === 0 && !hasDueDays(db)) return [];
  session.begin();
  for (const chunk of chunks) for (const day of new ChunkColumns(db, chunk).days()) markDayDue(db, chunk.label, day);
  markAllJudged(db);
  const values = new ValueTraits(traffic);
  return labelsWithDueDays(db).flatMap((label) => judgeLabel(session, rules, values, label));
}
