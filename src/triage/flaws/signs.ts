/*
 * A sign describes the requests that aim at a flaw. It is written in lower case, and matches in any case.
 *
 *   /PATH          These segments, anywhere in the decoded path, since software is often installed in a directory
 *   ?ONE&OTHER     Parameters that start like this, in any order
 *   /PATH?ONE      Both. `POST:` or `PUT:` in front asks for that method too
 *   sent:SIGN      The same on the target as it was sent, for flaws that lie in its spelling
 *   any:TEXT       Text anywhere in the path, query, agent or referer
 *
 * `*` stands for part of a segment or parameter, `**` for any text, `~` for a space, and a last `$` for the end.
 */

export type Part = 'method' | 'path' | 'query' | 'sent-path' | 'sent-query' | 'agent' | 'referer';

/** One part of a request, and a regular expression for its lower-case text that JavaScript and RE2 read alike. */
export interface Clue {
  readonly part: Part;
  readonly source: string;
  /** Plain text that every match holds. */
  readonly word: string;
}

/** How the source of every clue about a path starts, and of every one about a parameter. */
export const PATH_START = '/';
export const PARAMETER_START = '(?:^|&)';

/** The most that each wildcard covers. With no bound, a huge value could take quadratic time. */
const WILDCARDS: Readonly<Record<string, string>> = { '*': '[^/&]{0,100}', '**': '.{0,300}' };

/** Servers read a backslash, an encoded slash or a few slashes in a row as one slash. */
const SLASH = String.raw`(?:[/\\]|%2f|%5c){1,4}`;
const SPACE = '(?:[ +]|%20)';

/** Punctuation may still be percent-encoded: agents are never decoded, and attackers encode twice. */
function inAnySpelling(sign: string): string {
  if (sign === '/') return SLASH;
  return sign === '~' ? SPACE : `(?:${asSpelled(sign)}|%${sign.charCodeAt(0).toString(16)})`;
}

function asSpelled(sign: string): string {
  return sign.replace(/[$()+.[\]{|}]/, '\\$&');
}

function sourceOf(pattern: string, spell: (sign: string) => string): string {
  const body = pattern.replace(/\$$/, '').replace(/\*\*|[^\w-]/g, (sign) => WILDCARDS[sign] ?? spell(sign));
  return pattern.endsWith('$') ? `${body}$` : body;
}

function pathSource(pattern: string, spell: (sign: string) => string): string {
  return `${PATH_START}${sourceOf(pattern.slice(1), spell)}${/\w$/.test(pattern) ? '(?:[/;]|$)' : ''}`;
}

function longestWord(pattern: string): string {
  return pattern.split(/[^\w-]/).reduce((longest, word) => (word.length > longest.length ? word : longest));
}

const ANYWHERE: readonly Part[] = ['path', 'query', 'agent', 'referer'];

/** The ways in which a request can show a sign. It must have every clue of one way. */
export function cluesOf(sign: string): Clue[][] {
  const [, prefix, rest] = /^(?:(any|sent|POST|PUT):)?(.*)$/.exec(sign) ?? [];
  if (prefix === 'any')
    return ANYWHERE.map((part) => [{ part, source: sourceOf(rest, inAnySpelling), word: longestWord(rest) }]);
  const isSent = prefix === 'sent';
  const spell = isSent ? asSpelled : inAnySpelling;
  const [path, query] = rest.split('?');
  const clues: Clue[] = (query?.split('&') ?? []).map((parameter) => ({
    part: isSent ? 'sent-query' : 'query',
    source: `${PARAMETER_START}${sourceOf(parameter, spell)}`,
    word: longestWord(parameter),
  }));
  if (path)
    clues.unshift({ part: isSent ? 'sent-path' : 'path', source: pathSource(path, spell), word: longestWord(path) });
  if (prefix && !isSent)
    clues.push({ part: 'method', source: `^${prefix.toLowerCase()}$`, word: prefix.toLowerCase() });
  return [clues];
}
