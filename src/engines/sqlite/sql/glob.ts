import { sqliteGlob } from '../../../text/glob.js';

/*
 * A search that ignores case is a glob such as `*[aA][bB]*`. GLOB takes three times as long over that as LIKE, which
 * ignores case by itself. So LIKE runs first, and GLOB only where LIKE may match too much.
 */

/** Matches a class that only lists characters, or else any one character. */
const TOKEN = /\[([^\]!^-]+)\]|./gsu;
const BOTH_CASES = /^([a-z])\1$/i;

/** Returns the LIKE pattern for one token, and whether it matches exactly what the token does. */
function likeToken(token: string, members: string | undefined): [pattern: string, isExact: boolean] {
  if (token === '*' || token === '?') return [token === '*' ? '%' : '_', true];
  if (members && BOTH_CASES.test(members) && members[0] !== members[1]) return [members[0], true];
  if (members && members.length > 1) return ['_', false];
  const character = members ?? token;
  return [character.replace(/[%_\\]/, '\\$&'), !/[a-z]/i.test(character)];
}

export function globSql(value: string, glob: string, bind: (text: string) => string): string {
  const plain = (): string => `${value} GLOB ${bind(sqliteGlob(glob))}`;
  const tokens = [...glob.matchAll(TOKEN)];
  // A `[` that is a token by itself opens a range or a negation, or is unclosed. LIKE cannot stand in for those.
  if (!glob.includes('*[') || tokens.some(([token]) => token === '[')) return `(${plain()})`;
  const parts = tokens.map(([token, members]) => likeToken(token, members));
  const like = `${value} LIKE ${bind(parts.map(([pattern]) => pattern).join(''))} ESCAPE '\\'`;
  return parts.every(([, isExact]) => isExact)
    ? `(${like})`
    : `(CASE ${like} WHEN 1 THEN ${plain()} WHEN 0 THEN 0 END)`;
}
