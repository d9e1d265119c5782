import { fact } from '../site/facts.js';
import type { Facts, History } from '../site/history.js';
import { isLargePage } from '../site/notable.js';
import type { Source } from '../site/sources.js';
import { type Actor, ASSETS_OF_A_PAGE, type DayTraffic, isSuccess, type Request } from '../site/traffic.js';
import { isUsualAnswer } from '../site/usual-answers.js';

/** One source on one day, with what its attempts were found to be. */
export interface Conduct extends Source {
  readonly hostile: ReadonlySet<Request>;
  readonly traffic: DayTraffic;
  readonly history: History;
}

export function conductOf(source: Source, hostile: Conduct['hostile'], traffic: DayTraffic, history: History): Conduct {
  const { client, isShared, actors, requests, steps, attempts } = source;
  return { client, isShared, actors, requests, steps, attempts, hostile, traffic, history };
}

/**
 * How a program behaves, whatever it claims. A `browser` loads assets. A `returning` one has them in its cache, or is
 * a script that forges referers. A `posing` one has a browser's agent and nothing else of it.
 */
export type Manner = 'browser' | 'returning' | 'posing' | 'tool';

export function mannerOf({ kind, assets, bareAssets, sendsReferers }: Actor, { showsBrowsers }: DayTraffic): Manner {
  if (assets > 0 || (kind === 'browser' && bareAssets >= ASSETS_OF_A_PAGE)) return 'browser';
  if (kind !== 'browser') return 'tool';
  return sendsReferers || !showsBrowsers ? 'returning' : 'posing';
}

/** Whether no person's browser sent a request. */
export function isScripted({ actor }: Pick<Request, 'actor'>, traffic: DayTraffic): boolean {
  const manner = mannerOf(actor, traffic);
  return manner === 'posing' || manner === 'tool';
}

/** A rule about scripts asks this first, so that it looks up no texts for a browser's many requests. */
export function hasScript({ actors, traffic }: Conduct): boolean {
  return actors.some((actor) => isScripted({ actor }, traffic));
}

/** Whether a 2xx has a body, and one that is none of the site's ways of saying no. */
export function hasOwnAnswer(request: Request, facts: Facts): boolean {
  const { status, bytes, method } = request;
  return isSuccess(status) && bytes > 0 && method !== 'HEAD' && method !== 'OPTIONS' && !isUsualAnswer(request, facts);
}

/** Whether the site makes up a page for any path, so that an odd size says nothing. */
export function answersAnything({ site }: Request, history: History): boolean {
  return history.has(fact('answers anything', site));
}

const ASKS_FOR_DUMP = /backup|export|dump|(?:limit|size|count|rows|per_?page|max\w*)=(?:\d{4}|-1|all)/i;

/** Whether a page was asked for everything that it has, and gave much. */
export function asksForDump(request: Request): boolean {
  return isLargePage(request.traits, request.bytes) && ASKS_FOR_DUMP.test(`${request.pathText}?${request.queryText}`);
}

/** A page's size wobbles by up to this share, with its tokens, dates and compression. */
const WOBBLE = 0.06;
/** A short answer may differ by a word. */
const LEAST_DIFFERENCE = 16;

/** Whether two sizes are those of different pages. `slack` is what else could explain a difference, in bytes. */
export function differ(a: number, b: number, slack: number): boolean {
  return Math.abs(a - b) > Math.max(LEAST_DIFFERENCE, WOBBLE * Math.max(a, b)) + slack;
}

/** How many different pages some answers are. */
export function countPages(requests: readonly Request[], slack: number): number {
  const sizes = Float64Array.from(requests, ({ bytes }) => bytes).sort();
  return sizes.filter((size, i) => i === 0 || differ(sizes[i - 1], size, slack)).length;
}

/** In a short log every path is new. So that counts only after this many requests on earlier days. */
const LEAST_HISTORY = 200;

export function hasHistory(history: History): boolean {
  return history.hasEarlier(LEAST_HISTORY);
}

/** Whether no visitor's page has ever led to a path, and no earlier day has served it. */
export function isUnheardOf({ path }: Request, history: History): boolean {
  return !history.servedEarlier(path) && !history.has(fact('published', path));
}
