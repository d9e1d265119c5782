import { MINUTE } from '../../time/calendar.js';
import { fact } from '../site/facts.js';
import type { FactCounts } from '../site/history.js';
import { type Attempt, BASIC_AUTH, isFormRedirect } from '../site/login-attempts.js';
import { ClientRecord, FAILURES_PER_SUCCESS, formSize, LoginRecord } from '../site/login-records.js';
import { FAILURES, hasBotnetAgent, hasFailed } from '../site/logins.js';
import type { Source } from '../site/sources.js';
import { type DayTraffic, isSuccess, NO_AGENT, type Request, seeksSecret } from '../site/traffic.js';
import { sizeStep } from '../site/usual-answers.js';
import { type Conduct, differ, hasOwnAnswer, hasScript, isScripted, mannerOf } from './conduct.js';
import { isAtKnownPlace, isStranger } from './strangers.js';

/* Finds the attempt to log in that ended a run of refusals. */

/** A guesser that gets in stops. Many successes are a user's. */
const MOST_SUCCESSES = 3;
/** So few failures are enough where a script goes on to pages that it could not see before. */
const SHORT_RUN = 3;
/** A program follows a redirect at once, but logs count whole seconds. */
const FOLLOWS_WITHIN = 2000;
const OPENS_WITHIN = 30 * MINUTE;
/** In `sizeStep`s: how alike the forms of a run are, and how unlike them the last answer is. */
const SIZES = { alike: 2, unlike: 5 };
/** An answer that this many sources were turned away with is another way of saying no. */
const SOURCES_OF_A_REFUSAL = 2;

const NEW_PASSWORD = /forgot|reset|lost.?pass|recover/i;

function isAccepted({ request: { status }, outcome }: Attempt): boolean {
  return outcome !== 'failed' && (isSuccess(status) || isFormRedirect(status));
}

/** Whether a source went on to a page that is neither the login nor one that it was served before. */
function opensPage({ request: login }: Attempt, { steps, history }: Conduct): boolean {
  const before = new Set(steps.flatMap((step) => (step.time < login.time && isSuccess(step.status) ? step.bytes : [])));
  return steps.some(
    (step) =>
      step.time >= login.time &&
      step.time <= login.time + OPENS_WITHIN &&
      step !== login &&
      step.traits.role === 'page' &&
      (!step.traits.login || step.traits.login.isVague) &&
      hasOwnAnswer(step, history) &&
      [...before].every((bytes) => differ(bytes, step.bytes, 0)),
  );
}

/** Where a login answers with 200 either way: a last answer of a size that no failure had. */
function standsOut({ request, login }: Attempt, before: readonly Attempt[], { history }: Conduct): boolean {
  const steps = before.map((attempt) => sizeStep(attempt.request.bytes));
  const run = steps.slice(-FAILURES.beforeSuccess);
  return (
    login.kind !== 'wordpress' &&
    isSuccess(request.status) &&
    run.every((step) => Math.abs(step - run[0]) <= SIZES.alike) &&
    steps.every((step) => Math.abs(step - sizeStep(request.bytes)) > SIZES.unlike) &&
    !new LoginRecord(history, login).turnedAwayWith(request.bytes, SOURCES_OF_A_REFUSAL)
  );
}

/** Whether a client followed a login's redirect, and came to another page than the form. */
function leadsAway({ request: { status, time } }: Attempt, { steps }: Conduct): boolean {
  if (!isFormRedirect(status)) return false;
  const next = steps.filter((step) => step.method === 'GET' && step.time >= time && step.time <= time + FOLLOWS_WITHIN);
  return next.some(({ traits, status: answer }) => !traits.login && isSuccess(answer));
}

/** A login may redirect either way. Then the page that it leads to is the real answer. */
function answerOf(attempt: Attempt, conduct: Conduct): string {
  return `${attempt.request.status} ${formSize(attempt.request.bytes)} ${leadsAway(attempt, conduct)}`;
}

/** People mistype a few times, but in a browser. One that loads no assets after so many tries has never been here. */
function failuresOfAGuesser({ request }: Attempt, { steps, traffic }: Conduct): number {
  if (isScripted(request, traffic)) return SHORT_RUN;
  const asksForNewPassword = steps.some(
    (step) => step.time <= request.time && NEW_PASSWORD.test(`${step.pathText}?${step.queryText}`),
  );
  if (mannerOf(request.actor, traffic) === 'browser' || asksForNewPassword) return Infinity;
  return traffic.showsBrowsers ? FAILURES.ofAScript : FAILURES.beforeSuccess;
}

/** The attempts that got through, after failures on this day. */
function endOfRun(conduct: Conduct): Attempt[] {
  const { attempts, history, hostile } = conduct;
  const passed = attempts.filter(({ outcome }) => outcome === 'passed');
  const end = passed[0] ?? attempts[attempts.length - 1];
  const before = attempts.slice(0, attempts.indexOf(end));
  if (before.length === 0 || passed.length > MOST_SUCCESSES) return [];
  const isGuesser = before.some(({ request }) => hostile.has(request));
  const isLongRun =
    isGuesser &&
    (before.length >= FAILURES.beforeSuccess ||
      (passed.length > 0 && new ClientRecord(history, conduct).has(FAILURES.beforeSuccess, 'tries')));
  if (passed.length === 0) {
    const isNewStatus = before.every(({ request }) => request.status !== end.request.status);
    return isLongRun && isAccepted(end) && (isNewStatus || standsOut(end, before, conduct)) ? [end] : [];
  }
  const answer = answerOf(end, conduct);
  if (before.slice(-FAILURES.ofABrowser).some((attempt) => answerOf(attempt, conduct) === answer)) return [];
  if (isLongRun) return passed;
  const failures = before.filter((attempt) => hasFailed(attempt, history)).length;
  const isForeign = failures >= FAILURES.beforeSuccess ? !isAtKnownPlace(conduct) : isStranger(end.request, conduct);
  const isShortRun = failures >= failuresOfAGuesser(end, conduct) && isForeign;
  return isShortRun && opensPage(end, conduct) ? passed : [];
}

/** The attempts of a client that failed over the last days, next to never did anything else, and now gets through. */
function endOfEarlierRun(conduct: Conduct): readonly Attempt[] {
  const { attempts, history, isShared, traffic } = conduct;
  if (isShared || attempts.length > MOST_SUCCESSES || !attempts.every(isAccepted)) return [];
  if (attempts.some((attempt) => hasFailed(attempt, history))) return [];
  const record = new ClientRecord(history, conduct);
  const [{ request }] = attempts;
  const least = mannerOf(request.actor, traffic) === 'browser' ? FAILURES.ofABrowser : FAILURES.beforeSuccess;
  const isEnd =
    record.has(least, 'failures') &&
    record.hasUnexcused(least - FAILURES_PER_SUCCESS, 'failures') &&
    record.failedAllBut(MOST_SUCCESSES) &&
    !record.hasFailedWith(request.status) &&
    record.hasFailedLately;
  return isEnd ? attempts : [];
}

/** The attempts that passed from one of many addresses that fail under the same agent. */
function luckOfBotnet(conduct: Conduct): Attempt[] {
  const { attempts, history, traffic } = conduct;
  return attempts.filter(
    (attempt) =>
      attempt.outcome === 'passed' &&
      attempt.request.actor.agent !== NO_AGENT &&
      isScripted(attempt.request, traffic) &&
      hasBotnetAgent(attempt.request, history) &&
      opensPage(attempt, conduct),
  );
}

/** The attempt with which a script got through after it had failed, if it did. */
function luckyGuess({ attempts }: Source, traffic: DayTraffic): Attempt | undefined {
  const end = attempts.at(-1);
  if (!end || attempts.length < 2 || !isFormRedirect(end.request.status) || !isScripted(end.request, traffic))
    return undefined;
  const isRun = attempts.every(
    ({ outcome, request }) => request === end.request || (outcome === 'failed' && request.status === 200),
  );
  return isRun && end.outcome === 'passed' && end.request.actor.agent !== NO_AGENT ? end : undefined;
}

export function learnLuck(source: Source, day: number, traffic: DayTraffic, facts: FactCounts): void {
  if (luckyGuess(source, traffic)?.request.isToday) facts.addOnce(fact('guessed on', day));
}

/** A botnet's guesser tells its operator and leaves. A redirect may also be a lock-out, so the operator must show up. */
function luckPassedOn(conduct: Conduct): Attempt[] {
  const { history, traffic } = conduct;
  const end = luckyGuess(conduct, traffic);
  return end && [0, 1].some((later) => history.has(fact('entered bare on', history.day + later))) ? [end] : [];
}

/** In HTTP authentication there is no login. The first request that is served under a name has passed. */
function endOfBasicRun({ attempts, steps, hostile }: Conduct): Request[] {
  const refused = attempts.filter(({ login }) => login === BASIC_AUTH).map(({ request }) => request);
  if (refused.length < FAILURES.ofAScript) return [];
  const first = steps.find((step) => isSuccess(step.status) && step.user !== undefined);
  const before = refused.filter(({ time }) => first && time <= first.time);
  // A person whose password has changed tries one name. A script that sends it to one path again and again is guessing.
  const isRun = before.some((request) => hostile.has(request)) || before.length >= FAILURES.beforeSuccess;
  return first && isRun && before.some(({ path }) => path === first.path) ? [first] : [];
}

export function loginSuccesses(conduct: Conduct): Request[] {
  if (conduct.attempts.length === 0) return [];
  const attempts = [
    ...endOfRun(conduct),
    ...endOfEarlierRun(conduct),
    ...luckOfBotnet(conduct),
    ...luckPassedOn(conduct),
  ];
  const basic = endOfBasicRun(conduct).filter((request) => isStranger(request, conduct));
  return [...attempts.map(({ request }) => request), ...basic];
}

/** A script's first try at a password worked, right after one of its attacks had got an answer of its own. */
export function credentialsUsed(conduct: Conduct): Request[] {
  const { steps, attempts, hostile, history, traffic } = conduct;
  if (hostile.size === 0 || !hasScript(conduct) || attempts.some(({ outcome }) => outcome === 'failed')) return [];
  const [attempt] = attempts;
  const isLoggedIn = attempt?.outcome === 'passed' && leadsAway(attempt, conduct) && opensPage(attempt, conduct);
  const entry = isLoggedIn
    ? attempt.request
    : steps.find(({ status, user }) => isSuccess(status) && user !== undefined);
  if (!entry || !isScripted(entry, traffic)) return [];
  const told = steps.findLast(
    (step) =>
      step.time < entry.time &&
      (seeksSecret(step) || step.found.some(({ rule }) => rule !== 'scanner-agent')) &&
      hostile.has(step) &&
      hasOwnAnswer(step, history),
  );
  return told && isStranger(entry, conduct) ? [told, entry] : [];
}
