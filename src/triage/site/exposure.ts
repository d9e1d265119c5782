import { isPrivateAddress } from '../../net/address-owner.js';
import { type FactCounts, fact, type History } from './history.js';
import type { Source } from './sources.js';
import {
  type Actor,
  isPolled,
  isServed,
  isSuccess,
  isVisitor,
  PAGES_OF_A_USER,
  type Request,
  seeksSecret,
} from './traffic.js';

/* Decides whether a request for a secret file was hostile, and whether it or a call of a script may have worked. */

/** No page loads these, so a referer does not excuse them. */
const NEVER_PUBLISHED = /^\/(?:\.(?:env|git|svn|hg|aws|ssh|ht)|wp-config|id_)/;
/** Blazor apps load their settings, and e-books have a META-INF. */
const OFTEN_PUBLISHED = /^\/(?:appsettings|meta-inf)/;
const STATUS_PAGE = /^\/server-(?:status|info)/;
/** These files have only a few lines. An answer longer than `LONGEST_SHORT_FILE` is some page and not the file. */
const SHORT_FILE = /\.env|^\/\.(?:aws|ssh|ht|npmrc|netrc)|^\/id_/;
const LONGEST_SHORT_FILE = 16_000;
const ARCHIVE_PATTERN = /\.(?:zip|rar|7z|tar|t?gz)$/;
/**
 * A script counts as new only if the log has this many requests from earlier days. In a short log, every path is new.
 */
const HISTORY = { fromAttacker: 20, fromAnyone: 200 };
/** A new form or endpoint soon has several clients, and a web shell has one or two. */
const CLIENTS_OF_A_FORM = 4;

/** Whether a file with a secret's name is one that the site's pages load, or that its own monitor reads. */
export function isPublishedOnPurpose(request: Request, actor: Actor, { client }: Source, history: History): boolean {
  const name = request.traits.secret?.matched ?? '';
  if (NEVER_PUBLISHED.test(name)) return false;
  if (isVisitor(actor) && request.hasReferer && isServed(request.status)) return true;
  if (OFTEN_PUBLISHED.test(name) && (isVisitor(actor) || actor.pages >= PAGES_OF_A_USER) && isServed(request.status))
    return true;
  if (STATUS_PAGE.test(name) && isServed(request.status))
    return isPolled(request, actor) || (isPrivateAddress(client.address) && request.hasQuery);
  return isServed(request.status) && history.atLeast(1, fact('published', request.path));
}

/** Whether an unusual 2xx answer to a hostile client seems to have delivered a secret or an archive. */
export function isExposure(request: Request, history: History): boolean {
  const { method, bytes, traits, probe, path, hasReferer } = request;
  if (method !== 'GET' || bytes === 0) return false;
  if (!seeksSecret(request)) {
    const isArchive = ARCHIVE_PATTERN.test(probe?.software ?? '') && !hasReferer && !history.servedEarlier(path);
    const isKey = probe?.family.isSecret && !probe.isGuess && !traits.script && bytes <= LONGEST_SHORT_FILE;
    return (isArchive || isKey === true) && !traits.secret && !history.atLeast(1, fact('published', path));
  }
  const name = traits.secret?.matched ?? '';
  // A server sends a script's output and not its source. That output is secret only for phpinfo.
  if (traits.script) return name.includes('info') && bytes > LONGEST_SHORT_FILE / 2;
  return !SHORT_FILE.test(name) || bytes <= LONGEST_SHORT_FILE;
}

export function learnPosts({ requests }: Source, day: number, facts: FactCounts): void {
  const posts = requests.filter(
    ({ method, status, traits }) => method === 'POST' && isSuccess(status) && traits.script,
  );
  for (const path of new Set(posts.map((post) => post.path))) facts.add(fact('posted to', path, day));
}

/** Whether a POST was answered by a script that is no known part of the site. */
export function isNewScript(request: Request, actor: Actor, isHostile: boolean, history: History): boolean {
  const { method, status, bytes, traits, probe, path } = request;
  if (method !== 'POST' || !isSuccess(status) || !traits.script || traits.login || probe?.family.assets) return false;
  if (actor.kind === 'cms-client' || history.atLeast(CLIENTS_OF_A_FORM, fact('posted to', path, history.day)))
    return false;
  const isNew = (earlierRequests: number): boolean =>
    !history.servedEarlier(path) && history.hasEarlier(earlierRequests);
  if (probe?.family.rule === 'web-shell' && !traits.isEndpoint)
    return probe.family.neverLinked === true || (bytes > 0 && (!isVisitor(actor) || isNew(HISTORY.fromAttacker)));
  if (isVisitor(actor) || history.atLeast(1, fact('published', path))) return false;
  return isHostile ? isNew(HISTORY.fromAttacker) : !traits.isEndpoint && actor.pages <= 1 && isNew(HISTORY.fromAnyone);
}
