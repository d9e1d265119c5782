import { learnPosts } from './exposure.js';
import { FactCounts, fact } from './history.js';
import { type Attempt, loginAttempts } from './login-attempts.js';
import { attemptsOf, learnLogins } from './logins.js';
import { learnProbing } from './probing.js';
import { type Source, sourcesOf } from './sources.js';
import { type Actor, type DayTraffic, isAttack, isRedirect, isServed, seeksSecret } from './traffic.js';
import { isUsualAnswer, learnUsualAnswers } from './usual-answers.js';

/**
 * A day's traffic and everything that follows from that day alone. No other day affects it, so days can be studied in
 * any order.
 */
export interface SiteDay {
  readonly traffic: DayTraffic;
  readonly sources: readonly Source[];
  readonly attempts: ReadonlyMap<Actor, readonly Attempt[]>;
  /** What the day adds to the site's history. */
  readonly facts: FactCounts;
}

/** Counts as pages those notable requests that turn out to be ordinary page views. */
function addPages(actor: Actor, facts: FactCounts): void {
  for (const request of actor.requests) {
    const { status, traits, hasReferer, time, method } = request;
    const isLoginForm = traits.login && !(traits.login.kind === 'joomla' && request.isOtherAction);
    if (!isServed(status) || traits.role !== 'page' || isLoginForm || isAttack(request)) continue;
    const isUnlinked = request.probe?.family.rule === 'web-shell' || seeksSecret(request);
    if (request.probe?.family.neverLinked || (!hasReferer && (isUnlinked || (method === 'POST' && traits.script))))
      continue;
    if (isUsualAnswer(request, facts)) continue;
    actor.pages++;
    actor.pageTimes.push(time);
  }
  actor.pageTimes.sort((a, b) => a - b);
}

/**
 * Some tools follow a redirect and send the redirecting URL as the referer. Such a referer is no sign of a link, so it
 * is ignored.
 */
function dropRedirectReferers({ requests, pages, assets }: Actor): void {
  if (pages + assets > 0) return;
  const redirected = new Set(
    requests.flatMap(({ path, status, hasReferer }) => (isRedirect(status) && !hasReferer ? path : [])),
  );
  for (const request of requests) if (redirected.has(request.path)) request.hasReferer = false;
}

export function studyDay(day: number, traffic: DayTraffic): SiteDay {
  const facts = new FactCounts();
  learnUsualAnswers(traffic, facts);
  for (const actor of traffic.clients.flatMap(({ actors }) => actors)) {
    addPages(actor, facts);
    dropRedirectReferers(actor);
  }
  facts.add(fact('served'), traffic.served.length);
  for (const section of traffic.sections) facts.add(fact('section', section));
  for (const script of traffic.scripts) facts.add(fact('script', script));
  for (const [site, software] of traffic.software) facts.add(fact('runs', site, software));
  for (const host of traffic.ownHosts) facts.add(fact('own host', host));
  facts.add(fact('relayed'), traffic.isRelay ? traffic.foreignRequests : 0);
  facts.add(fact('not relayed'), traffic.requests - traffic.foreignRequests);
  const sources = traffic.clients.flatMap(sourcesOf);
  const attempts = loginAttempts(traffic);
  for (const source of sources) {
    learnProbing(source, facts);
    learnLogins(source, attemptsOf(source, attempts), day, facts);
    learnPosts(source, day, facts);
  }
  return { traffic, sources, attempts, facts };
}
