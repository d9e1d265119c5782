import { type FactCounts, type Facts, fact } from './history.js';
import { type DayTraffic, isSuccess, isSureProbe, isVisitor, type Request, seeksSecret } from './traffic.js';

/*
 * Many sites answer 200 to any path, with their home page or an error page. Such a catch-all answer is recognised by
 * its size, which is that of the home page or of the answers to several unrelated probes.
 */

/** Sizes in steps of 2%, since tokens, echoed paths and compression make one page differ a little. */
export function sizeStep(bytes: number): number {
  return Math.round(Math.log1p(bytes) * 50);
}

/** A size is the site's answer to anything once probes for this many unrelated things have got it. */
const UNRELATED_PROBES = 2;
/** No site really has this many of the unrelated things that probes look for. */
const TOO_MANY_HITS = 5;

/**
 * Returns what a probe looks for. Probes for the same thing count once, because a site that really has it may answer
 * them alike.
 */
function soughtIn(request: Request): string | undefined {
  if (seeksSecret(request)) return request.traits.secret?.matched;
  return isSureProbe(request) ? request.probe?.family.sought : undefined;
}

export function learnUsualAnswers({ rootSteps, sharedSteps, clients }: DayTraffic, facts: FactCounts): void {
  const around = (step: number): number[] => [step - 1, step, step + 1];
  for (const step of new Set([...rootSteps, ...sharedSteps].flatMap(around)))
    facts.add(fact('size', step), UNRELATED_PROBES);
  for (const step of new Set(rootSteps.flatMap(around))) facts.add(fact('home page', step));
  const answered = clients
    .flatMap(({ actors }) => actors.flatMap((actor) => (isVisitor(actor) ? [] : actor.requests)))
    .filter(({ status, isToday, method }) => isToday && isSuccess(status) && method === 'GET');
  for (const request of answered) {
    const sought = soughtIn(request);
    if (sought === undefined) continue;
    for (const step of around(sizeStep(request.bytes))) {
      const own = fact('size', step, sought);
      if (facts.atLeast(1, own)) continue;
      facts.add(own);
      facts.add(fact('size', step));
    }
  }
}

/** Whether a request got a 2xx that the site would have given to any path. */
export function isUsualAnswer(request: Request, facts: Facts): boolean {
  if (!isSuccess(request.status) || request.bytes === 0) return false;
  const step = sizeStep(request.bytes);
  return facts.outweighs(UNRELATED_PROBES, fact('size', step), 1, fact('size', step, soughtIn(request) ?? ''));
}

export function isHomePage({ status, bytes }: Request, facts: Facts): boolean {
  return isSuccess(status) && bytes > 0 && facts.atLeast(1, fact('home page', sizeStep(bytes)));
}

/**
 * Whether most of a client's probes for many unrelated things got a 2xx of an unusual size. No site has all those
 * things, so this site generates a page for any path.
 */
export function answersEveryProbe(requests: readonly Request[], facts: Facts): boolean {
  if (requests.length < TOO_MANY_HITS) return false;
  const probes = requests.filter((request) => soughtIn(request) !== undefined);
  const odd = probes.filter((request) => isSuccess(request.status) && !isUsualAnswer(request, facts));
  return new Set(odd.map(soughtIn)).size >= TOO_MANY_HITS && odd.length > probes.length / 2 && odd.some(isSureProbe);
}
