import { MINUTE } from '../../time/calendar.js';
import type { Login } from './path-traits.js';
import { type Actor, isNotFound, isRedirect, isSuccess, isVisitor, type Request } from './traffic.js';

/*
 * A log does not say whether a login worked: 200 is a failure in WordPress and a success in most APIs. So the outcome
 * is inferred from how the software is known to answer, from the same login's other answers, and from what the client
 * did next.
 */

export interface Attempt {
  readonly request: Request;
  readonly login: Login;
  readonly outcome: 'passed' | 'failed' | 'unknown';
}

/** HTTP Basic authentication, which any path may require. */
export const BASIC_AUTH: Login = { kind: 'other', isVague: false, path: '' };
/** A page that is served this soon after an attempt suggests that the login worked. */
const GOES_ON_WITHIN = 5 * MINUTE;
/** Nobody logs in successfully this often, so this many redirects are the site's answer to any attempt. */
const TOO_MANY_REDIRECTS = 5;

/** Whether the query of a request to a login's path asks for something else, or comes from Jetpack. */
export function isOtherAction(query: string): boolean {
  return /(?:^|&)(?:for=jetpack|rsd$|option=com_(?!login)|action=(?:log_?out|register|lostpassword|postpass|rp|resetpass|confirm|\w*2fa))/i.test(
    query,
  );
}

export function hasPassed(attempts: readonly Attempt[]): boolean {
  return attempts.some(({ outcome }) => outcome === 'passed');
}

function loginTried(request: Request): Login | undefined {
  const { traits, method, status, hasReferer, isOtherAction, actor } = request;
  if (status === 401 && request.user !== undefined) return BASIC_AUTH;
  if (isOtherAction || (traits.login?.kind === 'xmlrpc' && actor.kind === 'cms-client')) return undefined;
  // A client that begins by being refused at a login is logging in there, whatever it goes on to.
  const [first] = actor.requests;
  const beganHere = first.path === request.path && first.method === 'POST' && first.status === 401;
  const usesSite = isVisitor(actor) || (actor.pages > 1 && !beganHere);
  // In Joomla, administrators post all their edits to the same path as the login.
  if (usesSite && (traits.login?.isVague || (traits.login?.kind === 'joomla' && hasReferer))) return undefined;
  return method === 'POST' || (status === 401 && !usesSite) ? traits.login : undefined;
}

/** The redirects that forms answer with. The others move a request to HTTPS or to another host. */
export function isFormRedirect(status: number): boolean {
  return status === 302 || status === 303;
}

interface Circumstances {
  /** The statuses that this login answered POSTs with on that day. */
  readonly answers: ReadonlySet<number>;
  /** The actor was served a page soon after the attempt. */
  readonly gotPageNext: boolean;
  /** The attempt was redirected, and the actor got the form at once and tried again. */
  readonly isSentBack: boolean;
  /** The actor is redirected whatever it sends, as happens where a login is hidden or moved. */
  readonly isAlwaysRedirected: boolean;
  /** The actor's last attempt was redirected. So the 2xx answers to its earlier attempts were the form again. */
  readonly endsInRedirect: boolean;
}

function outcomeOf(
  request: Request,
  login: Login,
  { answers, gotPageNext, isSentBack, isAlwaysRedirected, endsInRedirect }: Circumstances,
): Attempt['outcome'] {
  const { status } = request;
  if (status >= 400 && status < 500) return 'failed';
  if (login.kind === 'xmlrpc' || status >= 500) return 'unknown';
  if (isSentBack && !login.isVague && login.kind !== 'joomla') return 'failed';
  if (login.kind === 'wordpress')
    return isFormRedirect(status) && (gotPageNext || !isAlwaysRedirected) ? 'passed' : 'failed';
  if (endsInRedirect && isSuccess(status)) return 'failed';
  if (gotPageNext || request.user !== undefined) return 'passed';
  if (login.kind === 'joomla' || (isRedirect(status) && !isFormRedirect(status))) return 'unknown';
  if (answers.has(200) && (answers.has(302) || answers.has(303))) return isSuccess(status) ? 'failed' : 'passed';
  return answers.has(401) || answers.has(422) ? 'passed' : 'unknown';
}

function secondOf(time: number): number {
  return Math.floor(time / 1000);
}

const NO_ANSWERS: ReadonlySet<number> = new Set();

/** The statuses with which each login answered POSTs on one day, by which its attempts are read. */
export class LoginAnswers {
  readonly #statuses = new Map<string, Set<number>>();

  learn({ traits: { login }, method, status, isOtherAction }: Request): void {
    // A scan may name any number of logins that are not there.
    if (!login || method !== 'POST' || isOtherAction || isNotFound(status)) return;
    this.#statuses.set(login.path, (this.#statuses.get(login.path) ?? new Set()).add(status));
  }

  /** In the order of time. */
  attemptsOf({ requests, pageTimes }: Actor, logsReferers: boolean): Attempt[] {
    if (!requests.some(loginTried)) return [];
    const tries = requests.flatMap((request) => {
      const login = loginTried(request);
      return login ? { request, login } : [];
    });
    const redirected = tries.filter(({ request }) => isFormRedirect(request.status)).length;
    const isAlwaysRedirected =
      redirected >= TOO_MANY_REDIRECTS || (redirected === tries.length && logsReferers && !tries[0].request.hasReferer);
    const endsInRedirect = isFormRedirect(tries[tries.length - 1].request.status);
    const isGateway = pageTimes.length >= tries.length / 2;
    const forms = new Set(
      requests.flatMap(({ method, status, time, isOtherAction, traits }) =>
        traits.login?.isVague === false && method === 'GET' && (status === 200 || status === 401) && !isOtherAction
          ? secondOf(time)
          : [],
      ),
    );
    let page = 0;
    return tries.map(({ request, login }, i) => {
      while (pageTimes[page] < request.time) page++;
      const next = tries[i + 1]?.request;
      // Of several attempts before a page, only the last can have worked. A gateway is the exception, as several users
      // log in through it at once.
      const isLast = !next || pageTimes[page] < next.time || isGateway;
      const outcome = outcomeOf(request, login, {
        answers: this.#statuses.get(login.path) ?? NO_ANSWERS,
        isSentBack:
          next !== undefined &&
          isFormRedirect(request.status) &&
          !(pageTimes[page] < next.time) &&
          [0, 1].some((later) => forms.has(secondOf(request.time) + later)),
        gotPageNext: isLast && pageTimes[page] - request.time <= GOES_ON_WITHIN,
        isAlwaysRedirected,
        endsInRedirect,
      });
      return { request, login, outcome };
    });
  }
}
