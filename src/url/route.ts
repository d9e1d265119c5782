import { UsageError } from '../errors.js';
import { isIdentifier } from './identifiers.js';

/* A route is a path with its identifiers folded to `:id`, so that `/users/17` and `/users/42` count as one. */

/** Longer segments are padding or an attack. */
export const LONGEST_SEGMENT = 2048;
/** Lower-case letters alone can be a hash or a token only from this length on. */
export const SHORTEST_TOKEN = 16;
const ERROR_PAGE = /^(?:40[0134]|50[0234])\.html$/;

/**
 * Matches the segments in which the values of digits affect folding. In all others, one digit is as good as another.
 */
export const DIGITS_MATTER = /^[45]0\d\.html|25519|v20\d{6}|0x/i;

/** Text around an identifier that is kept when the segment is folded. The identifier is each pattern's second group. */
const SURROUNDINGS: readonly RegExp[] = [
  // A file's extension: 17.pdf, 17.tar.gz, 17@2x.png
  /^()(.+?)((?:@\dx)?(?:\.[a-z][a-z\d]{1,4}){1,2})$/i,
  // A custom method: 17:cancel
  /^()(.+)(:[a-z]+)$/i,
  // An OData key: Products(17)
  /^(\w+\('?)([^']+)('?\))$/,
];

export function foldSegment(segment: string): string {
  if (/^[a-z-]*$/.test(segment) && segment.length < SHORTEST_TOKEN) return segment;
  if (segment.length > LONGEST_SEGMENT || ERROR_PAGE.test(segment)) return segment;
  if (isIdentifier(segment)) return ':id';
  const session = segment.search(/;jsessionid=/i);
  if (session >= 0) return `${foldSegment(segment.slice(0, session))};jsessionid=:id`;
  for (const pattern of SURROUNDINGS) {
    const [, before, inner, after] = pattern.exec(segment) ?? [];
    if (inner && isIdentifier(inner)) return `${before}:id${after}`;
  }
  return segment;
}

export function foldIdentifiers(path: string): string {
  return path.split('/').map(foldSegment).join('/');
}

/** One of the application's own routes. `source` is a regular expression that JavaScript and RE2 read alike. */
export interface RoutePattern {
  readonly name: string;
  readonly source: string;
}

/** How routers write "the rest": `*`, `*rest`, `{*rest}`, `{rest:.*}`, `{rest:path}`, `<path:rest>`, `[...rest]`. */
const REST = /^(?:\*|\{\*|<path:|\[+\.\.\.)|:(?:\.[*+]|path)\}$/;
const TOKEN =
  /(?<![\w}>]):\w+(?:\([^)/]*\))?|\{(?:[^{}/]|\{[\d,]+\})*\}|<[^>/]*>|\[+[^\]/]*\]+|(?<=\/)\*\w+$|\*+|[\\^$.|+?()[\]{}]/g;

/** `:name`, `{name}`, `<name>` and `[name]` stand for one segment, or a part of one, and `*` for anything. */
export function routePatterns(names: readonly string[] = []): RoutePattern[] {
  return names.map((name) => {
    if (!name.startsWith('/')) throw new UsageError(`The route "${name}" must start with a slash, like /users/:name.`);
    if (name.includes('?'))
      throw new UsageError(
        `The route "${name}" has a "?". Routes have no query and no optional parts: list each form.`,
      );
    const source = name.replace(/\/$/, '').replace(TOKEN, (token) => {
      if (REST.test(token)) return '.*';
      return token.length > 1 ? '[^/]+' : `\\${token}`;
    });
    return { name, source: `^${source}/?$` };
  });
}
