import { groupBy } from '../../text/group-by.js';
import { fact } from '../site/facts.js';
import type { FactCounts } from '../site/history.js';
import type { Source } from '../site/sources.js';
import { type Actor, isRedirect, isSuccess, isVisitor, isWrite, type Request } from '../site/traffic.js';
import { isUsualAnswer } from '../site/usual-answers.js';
import {
  answersAnything,
  type Conduct,
  countPages,
  hasHistory,
  hasOwnAnswer,
  hasScript,
  isScripted,
  isUnheardOf,
} from './conduct.js';
import { isStranger } from './strangers.js';

/* Paths that the site never served, and that begin to answer. */

/** A new form or endpoint soon has several clients, and a web shell has one or two. */
const CLIENTS_OF_A_FORM = 4;
/** A script whose name is not telling must have answered this many calls. A monitor's are all answered alike. */
const CALLS_OF_A_SHELL = 3;
/** An article may have such a word in its title, and so may a few. */
const PAGES_OF_SPAM = 5;

/** Databases have replicas, calendars have slots, and towns have pharmacies. */
const EVERYDAY_WORD = /replica|slot|pharmacy|meds|pills/i;
const SALES_WORD = /buy|cheap|online|bonus|watch|gacor/i;
/** A form that comes again has refused what was sent. It is longer than this, and a shell's "ok" is shorter. */
const SHORTEST_FORM = 1000;
/** Where a site keeps what it is sent, and what it makes of that. */
const AMONG_FILES = /\/(?:uploads?|(?:user)?files|media|images?|img|attachments?|avatars?|te?mp|cache|css|js|fonts)\//i;
const TAKES_UPLOADS = /upload|connector|file_?manager|attach|import/i;

/** Search engines load assets too. */
function isReader(actor: Actor): boolean {
  return isVisitor(actor) && actor.kind !== 'crawler';
}

export function learnNewPaths({ steps }: Source, day: number, facts: FactCounts): void {
  const served = steps.filter(({ isToday, status }) => isToday && isSuccess(status));
  for (const path of new Set(served.filter(({ traits }) => traits.script).map(({ path }) => path)))
    facts.add(fact('called on', path, day));
  const spam = served.filter(({ traits }) => traits.topic === 'spam');
  if (spam.length >= PAGES_OF_SPAM || spam.some(({ actor }) => isReader(actor))) facts.addOnce(fact('spam served'));
  for (const { traits, actor, hasReferer, path } of served) {
    const isTelling = traits.script !== undefined || traits.topic === 'dump' || traits.topic === 'hints';
    // Whoever has planted a script may open it in a browser, and send its forms.
    if (isTelling && hasReferer && isVisitor(actor) && traits.probe?.family.rule !== 'web-shell')
      facts.addOnce(fact('published', path));
  }
}

/** Whether a source found a path missing, sent something elsewhere, and then got the path. */
function appearsAfterWrite(first: Request, { steps, history }: Conduct): boolean {
  // Within a second, a log does not say what came first.
  const before = steps.filter((step) => step.time <= first.time && step !== first);
  const miss = before.find(
    (step) =>
      step.path === first.path && (step.status === 404 || isRedirect(step.status) || isUsualAnswer(step, history)),
  );
  if (!miss || (miss.status !== 404 && !first.traits.script)) return false;
  const isUpload = (step: Request): boolean =>
    isWrite(step) && step.status < 400 && step.path !== first.path && (!step.traits.login || !!first.traits.script);
  return before.some((step) => step.time >= miss.time && isUpload(step));
}

/** A source's last act before it called a script, if that was an upload that the site accepted. */
function uploadBefore(first: Request, { steps }: Conduct): Request | undefined {
  const last = steps.findLast((step) => step.time <= first.time && step.path !== first.path && step.status < 400);
  return last && isWrite(last) && TAKES_UPLOADS.test(`${last.pathText}?${last.queryText}`) ? last : undefined;
}

function namesFile({ queryText }: Request, { pathText }: Request): boolean {
  return queryText.includes(pathText.slice(pathText.lastIndexOf('/') + 1));
}

function isPlanted(calls: readonly Request[], conduct: Conduct): boolean {
  const { history, traffic, hostile, steps } = conduct;
  const [first] = calls;
  const { traits, probe, path, actor } = first;
  if (history.atLeast(CLIENTS_OF_A_FORM, fact('called on', path, history.day)) && !probe?.family.neverLinked)
    return false;
  if (traits.login) return isUnheardOf(first, history) && appearsAfterWrite(first, conduct);
  const posts = calls.filter(isWrite).length;
  const pages = countPages(calls, traffic.headerBytes);
  if (probe?.family.rule === 'web-shell' && !traits.isPageScript) {
    if (probe.family.neverLinked) return posts > 0 || first.bytes > traffic.headerBytes;
    // A scanner that goes through a CMS's own files gets error messages from some. An intruder knows where to go.
    const knowsWhere = steps.filter(({ status }) => status === 404).length < CALLS_OF_A_SHELL;
    const isUsed = pages > 1 || (knowsWhere && (posts > 0 || /\/upload/.test(first.pathText)));
    if (isUsed && !traits.isEndpoint) return !history.has(fact('published', path));
  }
  if (isVisitor(actor) || history.has(fact('published', path))) return false;
  const isAmongFiles = AMONG_FILES.test(first.pathText) && !traits.isEndpoint && !first.hasReferer;
  const upload = uploadBefore(first, conduct);
  if (isAmongFiles && (upload || (pages >= CALLS_OF_A_SHELL && !history.has(fact('linked script', path))))) return true;
  if (history.servedEarlier(path)) return false;
  if (appearsAfterWrite(first, conduct) || (upload && namesFile(upload, first))) return true;
  if (traits.isEndpoint || traits.isPageScript || traits.topic === 'administration' || !hasHistory(history))
    return false;
  if (actor.pages > calls.length + 1 && hostile.size === 0) return false;
  const isTerse = posts === calls.length && first.bytes < traffic.headerBytes + SHORTEST_FORM;
  if (pages < CALLS_OF_A_SHELL && !isTerse) return false;
  return calls.length >= CALLS_OF_A_SHELL && (posts > 0 || steps.length <= 2 * calls.length);
}

export function newScripts(conduct: Conduct): Request[] {
  const { steps, history } = conduct;
  const calls = steps.filter(
    (request) =>
      request.traits.script !== undefined &&
      !request.traits.secret &&
      request.traits.topic !== 'installer' &&
      request.actor.kind !== 'cms-client' &&
      (request.actor.kind !== 'crawler' || isWrite(request)) &&
      hasOwnAnswer(request, history),
  );
  return [...groupBy(calls, ({ path }) => path).values()]
    .filter((own) => isPlanted(own, conduct) && !answersAnything(own[0], history))
    .flat();
}

function spamServed({ steps, history }: Conduct): Request[] {
  const pages = steps.filter((request) => request.traits.topic === 'spam' && isSuccess(request.status));
  if (pages.length < PAGES_OF_SPAM || !hasHistory(history) || history.hadEarlier(fact('spam served'))) return [];
  // A search page shows whatever it is asked for, and spammers link to such pages.
  const own = pages.filter((page) => hasOwnAnswer(page, history) && !/search|\/tag\//.test(page.pathText));
  const isSpam = own.some(({ pathText }) => !EVERYDAY_WORD.test(pathText) || SALES_WORD.test(pathText));
  return isSpam && new Set(own.map(({ path }) => path)).size >= PAGES_OF_SPAM && !isReader(own[0].actor) ? own : [];
}

export function newPages(conduct: Conduct): Request[] {
  const { steps, history, traffic } = conduct;
  const misses = hasScript(conduct) && steps.some(isWrite) ? steps.filter(({ status }) => status === 404) : [];
  const missed = new Set(misses.map(({ path }) => path));
  const appeared = steps.filter(
    (request) =>
      missed.has(request.path) &&
      !request.traits.script &&
      // An API's clients make what they miss.
      !/\/(?:api|v\d)\//.test(request.pathText) &&
      isScripted(request, traffic) &&
      hasOwnAnswer(request, history) &&
      missed.delete(request.path) &&
      isUnheardOf(request, history) &&
      appearsAfterWrite(request, conduct) &&
      request.user === undefined &&
      isStranger(request, conduct),
  );
  return [...appeared, ...spamServed(conduct)];
}
