import { groupBy } from '../../text/group-by.js';
import { type Fact, fact } from '../site/facts.js';
import type { FactCounts } from '../site/history.js';
import { HUGE_ANSWER, RECORDS_OF_A_WALK } from '../site/notable.js';
import type { Source } from '../site/sources.js';
import type { Request } from '../site/traffic.js';
import { asksForDump, type Conduct, differ, hasHistory, hasOwnAnswer, isUnheardOf, mannerOf } from './conduct.js';
import { DAYS_OF_A_ROUTINE, isAtKnownPlace, isOutOfPlace } from './strangers.js';

/* Much data that goes to one stranger. A site's downloads are large too, but they are linked, and many fetch them. */

/** Less is a list of backups or an error page, and no dump. */
const SMALLEST_DUMP = 500_000;
/** The numbers of a walk lie this close together, even if a few clients share them out. */
const WIDEST_STEP = 5;
/** A job fetches the day's new records. So many are a copy of the table. */
const RECORDS_OF_A_COPY = 150;
/** A loop goes on for longer than a list takes to load its rows, and faster than anyone reads. */
const STEADY = { leastSeconds: 30, secondsEach: 2 };
/** A refusal may repeat the number, and so has a few sizes. Real records have more. */
const SIZES_OF_RECORDS = 5;

function dumps(conduct: Conduct): Request[] {
  const { steps, history } = conduct;
  const askedBytes = steps.reduce((sum, step) => sum + (asksForDump(step) ? step.bytes : 0), 0);
  const isDump = (request: Request): boolean => {
    // Many sites keep their public files below the administration.
    if (request.traits.topic === 'administration') return !request.traits.isFile || !!request.traits.script;
    if (request.traits.topic === 'dump') return !history.has(fact('published', request.path));
    return askedBytes >= HUGE_ANSWER && asksForDump(request);
  };
  return steps.filter(
    (request) =>
      request.bytes >= SMALLEST_DUMP &&
      request.actor.kind !== 'crawler' &&
      isDump(request) &&
      hasOwnAnswer(request, history) &&
      // On the first day of a log, a tool that fetches a backup under a user name is the owner's.
      isOutOfPlace(request, conduct, hasHistory(history) || request.user === undefined) &&
      (isUnheardOf(request, history) || !request.traits.isFile || request.user !== undefined || request.hasQuery),
  );
}

interface NumberedRecord {
  readonly request: Request;
  readonly route: string;
  readonly number: number;
}

/** The pages of a list are numbered too, and are no records. */
function recordOf(request: Request): NumberedRecord | undefined {
  const target = `${request.pathText}?${request.queryText}`;
  const numbers = /page|offset|start|skip/.test(target) ? null : target.match(/\d+/g);
  return numbers ? { request, route: target.replace(/\d+/g, '0'), number: Number(numbers.at(-1)) } : undefined;
}

function isWalk(records: readonly NumberedRecord[]): boolean {
  if (records.length < RECORDS_OF_A_WALK) return false;
  const numbers = new Float64Array(records.map(({ number }) => number)).sort();
  const isStep = (number: number, i: number): boolean =>
    number > numbers[i - 1] && number - numbers[i - 1] <= WIDEST_STEP;
  if (numbers.filter(isStep).length + 1 < RECORDS_OF_A_WALK) return false;
  const sizes = [...groupBy(records, ({ request }) => request.bytes).values()];
  return (
    sizes.length >= SIZES_OF_RECORDS &&
    sizes.some(([{ request }]) => differ(request.bytes, records[0].request.bytes, 0)) &&
    sizes.every(({ length }) => length < records.length / 2)
  );
}

/** A record belongs to one person if its path says so, or if its reader had to log in and came by no link. */
function personalRequests({ steps, attempts }: Source): Request[] {
  const loggedIn = attempts.find(({ outcome }) => outcome === 'passed')?.request.time ?? Infinity;
  return steps.filter(
    (step) =>
      step.status === 200 &&
      step.bytes > 0 &&
      (step.traits.topic === 'records' || (step.time >= loggedIn && !step.traits.isFile && !step.hasReferer)) &&
      step.actor.kind !== 'crawler',
  );
}

function walksIn(served: readonly Request[]): Request[][] {
  if (served.length < RECORDS_OF_A_WALK) return [];
  const records = served.map(recordOf).filter((record) => record !== undefined);
  return [...groupBy(records, ({ route }) => route).values()]
    .filter(isWalk)
    .map((walk) => walk.map(({ request }) => request));
}

/** Whether a walk counts blindly: on and on, from the first number, or through some that are missing. A job knows its records. */
function isCounting(walk: readonly Request[], { steps }: Conduct): boolean {
  if (walk.length >= RECORDS_OF_A_COPY) return true;
  const { route, number } = recordOf(walk[0]) ?? { route: '', number: Infinity };
  return number <= WIDEST_STEP || steps.some((step) => step.status === 404 && recordOf(step)?.route === route);
}

function isSteady(walk: readonly Request[]): boolean {
  const seconds = (walk[walk.length - 1].time - walk[0].time) / 1000;
  return seconds >= STEADY.leastSeconds && seconds <= STEADY.secondsEach * walk.length;
}

function walked({ traits, actor }: Request): Fact {
  return fact('walked', traits.section, actor.agent);
}

export function learnWalks(source: Source, day: number, facts: FactCounts): void {
  for (const [first] of walksIn(personalRequests(source))) {
    facts.addOnce(fact('walked on', source.client.id, day));
    if (first.isToday) facts.addOnce(walked(first));
  }
}

/** Any user may read a record, so it does not matter that the reader is known. What no user does is to read them all. */
function isUnheardOfWalk(walk: readonly Request[], conduct: Conduct): boolean {
  const [first] = walk;
  const { history, traffic } = conduct;
  if (history.has(fact('public records', first.traits.section)) || history.atLeast(DAYS_OF_A_ROUTINE, walked(first)))
    return false;
  if (isOutOfPlace(first, conduct, hasHistory(history) || isCounting(walk, conduct))) return true;
  const manner = mannerOf(first.actor, traffic);
  if (!hasHistory(history)) return false;
  if (manner === 'tool') return !isAtKnownPlace(conduct);
  return (
    isSteady(walk) || (traffic.logsReferers && walk.filter(({ hasReferer }) => !hasReferer).length >= RECORDS_OF_A_WALK)
  );
}

/** Every busy client of an API reads many records. Their paths are read again only if the day's study found a walk. */
function walksOf(conduct: Conduct): Request[][] {
  const { client, history } = conduct;
  const served = personalRequests(conduct);
  return served.length >= RECORDS_OF_A_WALK && history.has(fact('walked on', client.id, history.day))
    ? walksIn(served)
    : [];
}

export function bulkTaken(conduct: Conduct): Request[] {
  return [
    ...dumps(conduct),
    ...walksOf(conduct)
      .filter((walk) => isUnheardOfWalk(walk, conduct))
      .flat(),
  ];
}
