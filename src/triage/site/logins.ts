import { MINUTE } from '../../time/calendar.js';
import { inBursts } from './bursts.js';
import { type FactCounts, fact, type History } from './history.js';
import { type Attempt, BASIC_AUTH, isFormRedirect } from './login-attempts.js';
import { byTime, type Source } from './sources.js';
import { type Actor, isAnonymous, isNotFound, isPolled, isSuccess, isVisitor, type Request } from './traffic.js';
import { sizeStep } from './usual-answers.js';

const HAMMERING = { least: 15, windowMs: 10 * MINUTE };
/** People mistype too. So a guesser needs the given number of failures, plus `perSuccess` more for each success. */
const FAILURES = { script: 5, browser: 15, perSuccess: 5, beforeSuccess: 8 };
/** A guesser that gets in stops. Many successes are a user's. */
const MOST_SUCCESSES = 3;
/** This many addresses that do nothing but fail are taken to work together. */
const ADDRESSES = { cms: 3, other: 5 };

/** Whether an actor came only to log in. */
function isBare(actor: Actor): boolean {
  return !isVisitor(actor) && actor.pages <= 1;
}

function whoOf({ client, isShared, actors }: Source): string {
  return isShared ? `${client.id} ${actors[0].agent}` : String(client.id);
}

export function attemptsOf(source: Source, attempts: ReadonlyMap<Actor, readonly Attempt[]>): Attempt[] {
  return source.actors.flatMap((actor) => attempts.get(actor) ?? []).sort((a, b) => byTime(a.request, b.request));
}

export function learnLogins(source: Source, all: readonly Attempt[], day: number, facts: FactCounts): void {
  const attempts = all.filter(({ request }) => request.isToday);
  const hasPassed = all.some(({ outcome }) => outcome === 'passed');
  const once = new Set<number>();
  const who = whoOf(source);
  for (const { request, actor, login, outcome } of attempts) {
    facts.add(fact(outcome === 'passed' ? 'passes' : 'tries', who));
    if (outcome === 'failed' || (outcome === 'unknown' && login.kind !== 'other')) {
      facts.add(fact('failures', who));
      once.add(fact('failed on', who, day)).add(fact('failed with', who, request.status));
    }
    if (outcome === 'passed') {
      facts.add(fact('passed', login.path));
      facts.add(fact('passed', login.path, day));
      facts.add(fact('passed with', login.path, isFormRedirect(request.status) ? 'redirect' : 'page'));
      facts.add(fact('passed from', login.path, request.hasReferer ? 'form' : 'nowhere'));
      facts.add(fact('agent passed', actor.agent));
    } else if (!hasPassed && isBare(actor) && request.method === 'POST') {
      once.add(fact('gave up', login.path)).add(fact('gave up', login.path, day));
      once.add(fact('agent gave up', actor.agent));
    }
    if (outcome !== 'passed') once.add(fact('login answer', login.path, sizeStep(request.bytes) >> 2));
  }
  for (const seen of once) facts.add(seen);
}

/** Judges the login attempts of one source. */
export class LoginJudge {
  readonly #history: History;
  readonly #logsReferers: boolean;

  constructor(history: History, logsReferers: boolean) {
    this.#history = history;
    this.#logsReferers = logsReferers;
  }

  /** The attempts that come too fast for people. */
  hammering(attempts: readonly Attempt[]): Attempt[] {
    if (attempts.length < HAMMERING.least) return [];
    const passes = attempts.filter(({ outcome }) => outcome === 'passed').length;
    const others = attempts.filter(({ outcome }) => outcome !== 'passed');
    if (others.length <= passes * FAILURES.perSuccess) return [];
    // Where nothing says that they failed, attempts under many agents may be many people's.
    const groups = new Map<Actor | undefined, Attempt[]>();
    for (const attempt of others) {
      const key = this.#hasFailed(attempt) ? undefined : attempt.actor;
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(attempt);
    }
    const isOneActor = others.every(({ actor }) => actor === others[0].actor);
    return (isOneActor ? [others] : [...groups.values()]).flatMap((group) => {
      const events = group.map((attempt) => ({ attempt, time: attempt.request.time, key: attempt.request.id }));
      return inBursts(events, HAMMERING.least, HAMMERING.windowMs).map(({ attempt }) => attempt);
    });
  }

  /** Whether the source guesses slowly, or is one of many that each guess a little. */
  isGuessing(source: Source, attempts: readonly Attempt[]): boolean {
    const failed = attempts.filter((attempt) => this.#hasFailed(attempt));
    if (failed.length === 0) return this.#endsEarlierRun(source, attempts);
    const basic = failed.filter(({ login }) => login === BASIC_AUTH);
    // A program with an outdated password keeps trying the same name.
    if (basic.length === failed.length && new Set(basic.map(({ request }) => request.user)).size < 3) return false;
    const who = whoOf(source);
    const least = failed.every(({ actor }) => isBare(actor)) ? FAILURES.script : FAILURES.browser;
    const hasPassed = attempts.some(({ outcome }) => outcome === 'passed');
    const needed = hasPassed ? Math.max(least, FAILURES.beforeSuccess) - FAILURES.perSuccess : least;
    const tries = failed.some(({ outcome }) => outcome === 'unknown') ? 'tries' : 'failures';
    if (this.#history.outweighs(needed, fact(tries, who), FAILURES.perSuccess, fact('passes', who))) return true;
    if (hasPassed || !failed.some((attempt) => this.#isOneOfMany(attempt, source.isShared))) return false;
    return !this.#history.atLeast(1, fact('passes', who));
  }

  /**
   * Whether a client fetched a CMS's login form without following a link, and did nothing else. That is the step before
   * guessing.
   */
  isScouting(source: Source, { traits, hasReferer, hasQuery, isOtherAction }: Request, actor: Actor): boolean {
    const history = this.#history;
    if (traits.login?.kind === 'other' || actor.pages > 0 || !isAnonymous(actor) || isOtherAction) return false;
    const [gaveUp, passed] = [fact('agent gave up', actor.agent), fact('agent passed', actor.agent)];
    if (history.outweighs(ADDRESSES.cms, gaveUp, 10, passed)) return true;
    if (hasReferer || hasQuery || traits.login?.kind === 'xmlrpc' || isPolled(actor.requests[0], actor)) return false;
    return !history.atLeast(1, source.isShared ? passed : fact('passes', whoOf(source)));
  }

  /** The attempts of a guesser that were answered differently from the failures before them. */
  successes(source: Source, attempts: readonly Attempt[]): Request[] {
    const passed = attempts.filter(({ outcome }) => outcome === 'passed');
    const last = attempts[attempts.length - 1];
    if (this.#endsEarlierRun(source, attempts)) return attempts.map(({ request }) => request);
    if (passed.length === 0) return this.#standsOut(last, attempts.slice(0, -1)) ? [last.request] : [];
    const before = attempts.slice(0, attempts.indexOf(passed[0]));
    const follows =
      before.length >= FAILURES.beforeSuccess ||
      (passed[0] === last && this.#history.atLeast(FAILURES.beforeSuccess, fact('tries', whoOf(source))));
    const answer = ({ request }: Attempt): string => `${request.status} ${sizeStep(request.bytes) >> 2}`;
    const isDifferent = !before.some((attempt) => answer(attempt) === answer(passed[0]));
    return follows && isDifferent && passed.length <= MOST_SUCCESSES ? passed.map(({ request }) => request) : [];
  }

  /** Whether a client that failed over the last days, and next to never did anything else, now gets another answer. */
  #endsEarlierRun(source: Source, attempts: readonly Attempt[]): boolean {
    const history = this.#history;
    const isAccepted = ({ request: { status }, outcome }: Attempt): boolean =>
      outcome !== 'failed' && (isSuccess(status) || isFormRedirect(status));
    if (source.isShared || attempts.length === 0 || attempts.length > MOST_SUCCESSES || !attempts.every(isAccepted))
      return false;
    const who = whoOf(source);
    const least = attempts.some(({ actor }) => isVisitor(actor)) ? FAILURES.browser : FAILURES.beforeSuccess;
    return (
      history.outweighs(least - FAILURES.perSuccess, fact('failures', who), FAILURES.perSuccess, fact('passes', who)) &&
      history.atLeast(least, fact('failures', who)) &&
      history.outweighs(-MOST_SUCCESSES, fact('failures', who), 1, fact('tries', who)) &&
      !history.atLeast(1, fact('failed with', who, attempts[0].request.status)) &&
      [1, 2, 3, 4, 5, 6, 7].some((back) => history.atLeast(1, fact('failed on', who, history.day - back)))
    );
  }

  /** Where every answer has the same status, a last one of a size that no other failure had. */
  #standsOut({ request, login, outcome }: Attempt, before: readonly Attempt[]): boolean {
    const run = before.slice(-FAILURES.beforeSuccess).map((attempt) => attempt.request);
    if (run.length < FAILURES.beforeSuccess || request.status >= 400) return false;
    if (run.every(({ status }) => status !== request.status))
      return outcome === 'unknown' && (isFormRedirect(request.status) || isSuccess(request.status));
    const step = sizeStep(request.bytes);
    return (
      login.kind !== 'wordpress' &&
      isSuccess(request.status) &&
      run.every(({ bytes }) => Math.abs(sizeStep(bytes) - sizeStep(run[0].bytes)) <= 2) &&
      before.every((attempt) => Math.abs(sizeStep(attempt.request.bytes) - step) > 12) &&
      !this.#history.atLeast(2, fact('login answer', login.path, step >> 2))
    );
  }

  /** An attempt with no known outcome failed if the site answers its users' logins in another way. */
  #hasFailed({ outcome, request, login }: Attempt): boolean {
    if (outcome !== 'unknown' || login.kind !== 'other') return outcome !== 'passed';
    if (request.status >= 500) return false;
    const [redirect, page] = ['redirect', 'page'].map((way) => fact('passed with', login.path, way));
    if (isSuccess(request.status)) return this.#history.outweighs(1, redirect, 5, page);
    // A form that redirects either way: its users go on to a page, and they come from the form.
    const [form, nowhere] = ['form', 'nowhere'].map((from) => fact('passed from', login.path, from));
    return !request.hasReferer && this.#history.outweighs(1, form, 10, nowhere);
  }

  #isOneOfMany({ request, actor, login }: Attempt, isShared: boolean): boolean {
    const history = this.#history;
    if (request.method !== 'POST') return false;
    const skipsForm = this.#logsReferers && !request.hasReferer;
    // No browser posts to a CMS's login from anywhere but its form.
    if (login.kind !== 'other' && skipsForm && (isShared || !isVisitor(actor))) return true;
    if (!isBare(actor)) return false;
    const { path } = login;
    const outnumber = (least: number, factor: number): boolean =>
      history.outweighs(least, fact('gave up', path), factor, fact('passed', path)) ||
      history.outweighs(least, fact('gave up', path, history.day), factor, fact('passed', path, history.day));
    const [gaveUp, passed] = [fact('agent gave up', actor.agent), fact('agent passed', actor.agent)];
    // Behind a CDN, a user's second try may come from another address.
    if (isShared && history.outweighs(0, passed, 0.2, gaveUp)) return false;
    if (login.kind !== 'other') return outnumber(ADDRESSES.cms, 1);
    if (isNotFound(request.status)) return false;
    return (
      outnumber(ADDRESSES.other, 2) ||
      history.outweighs(ADDRESSES.other, gaveUp, 3, passed) ||
      (skipsForm &&
        history.atLeast(ADDRESSES.other, fact('gave up', path)) &&
        history.outweighs(3, fact('passed from', path, 'form'), 10, fact('passed from', path, 'nowhere')))
    );
  }
}
