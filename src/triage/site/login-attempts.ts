import { MINUTE } from '../../time/calendar.js';
import type { Login } from './path-traits.js';
import { type Actor, type DayTraffic, isRedirect, isSuccess, isVisitor, type Request } from './traffic.js';

/*
 * A log does not say whether a login worked: 200 is a failure in WordPress and a success in most APIs. So the outcome
 * is inferred from how the software is known to answer, from the same login's other answers, and from what the client
 * did next.
 */

export interface Attempt {
  readonly request: Request;
  readonly actor: Actor;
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

function loginTried(
  { traits, method, status, user, hasReferer, isOtherAction }: Request,
  actor: Actor,
): Login | undefined {
  if (status === 401 && user !== undefined) return BASIC_AUTH;
  if (isOtherAction || (traits.login?.kind === 'xmlrpc' && actor.kind === 'cms-client')) return undefined;
  const usesSite = isVisitor(actor) || actor.pages > 1;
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
  /** The actor is redirected whatever it sends, as happens where a login is hidden or moved. */
  readonly isAlwaysRedirected: boolean;
  /** The actor's last attempt was redirected. So the 2xx answers to its earlier attempts were the form again. */
  readonly endsInRedirect: boolean;
}

function outcomeOf(
  request: Request,
  login: Login,
  { answers, gotPageNext, isAlwaysRedirected, endsInRedirect }: Circumstances,
): Attempt['outcome'] {
  const { status, user } = request;
  if (status >= 400 && status < 500) return 'failed';
  if (login.kind === 'xmlrpc' || status >= 500) return 'unknown';
  if (login.kind === 'wordpress')
    return isFormRedirect(status) && (gotPageNext || !isAlwaysRedirected) ? 'passed' : 'failed';
  if (endsInRedirect && isSuccess(status)) return 'failed';
  if (gotPageNext || user !== undefined) return 'passed';
  if (login.kind === 'joomla' || (isRedirect(status) && !isFormRedirect(status))) return 'unknown';
  if (answers.has(200) && (answers.has(302) || answers.has(303))) return isSuccess(status) ? 'failed' : 'passed';
  return answers.has(401) || answers.has(422) ? 'passed' : 'unknown';
}

/** The day's login attempts, by actor and in the order of time. */
export function loginAttempts({ clients, logsReferers }: DayTraffic): Map<Actor, Attempt[]> {
  const answers = new Map<string, Set<number>>();
  const tried = new Map<Actor, [Request, Login][]>();
  for (const actor of clients.flatMap(({ actors }) => actors)) {
    for (const request of actor.requests) {
      const login = loginTried(request, actor);
      if (!login) continue;
      if (!tried.has(actor)) tried.set(actor, []);
      tried.get(actor)?.push([request, login]);
      if (request.method === 'POST')
        answers.set(login.path, (answers.get(login.path) ?? new Set()).add(request.status));
    }
  }
  const attempts = new Map<Actor, Attempt[]>();
  for (const [actor, tries] of tried) {
    const { pageTimes } = actor;
    const redirected = tries.filter(([{ status }]) => isFormRedirect(status)).length;
    const isAlwaysRedirected =
      redirected >= TOO_MANY_REDIRECTS || (redirected === tries.length && logsReferers && !tries[0][0].hasReferer);
    const endsInRedirect = isFormRedirect(tries[tries.length - 1][0].status);
    const isGateway = pageTimes.length >= tries.length / 2;
    let page = 0;
    const attemptOf = ([request, login]: [Request, Login], i: number): Attempt => {
      while (pageTimes[page] < request.time) page++;
      const next = tries[i + 1]?.[0];
      // Of several attempts before a page, only the last can have worked. A gateway is the exception, as several users
      // log in through it at once.
      const isLast = !next || pageTimes[page] < next.time || isGateway;
      const gotPageNext = isLast && pageTimes[page] - request.time <= GOES_ON_WITHIN;
      const outcome = outcomeOf(request, login, {
        answers: answers.get(login.path) ?? new Set(),
        gotPageNext,
        isAlwaysRedirected,
        endsInRedirect,
      });
      return { request, actor, login, outcome };
    };
    attempts.set(actor, tries.map(attemptOf));
  }
  return attempts;
}
