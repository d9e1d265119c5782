import { createRequire } from 'node:module';
import { createContext, Script } from 'node:vm';
import type * as Re2 from 're2js';
import { errorMessage, LogsieveError, UsageError } from '../errors.js';
import { find, type Match } from './rules/rule.js';

/*
 * Attackers choose the text that a custom pattern reads, and JavaScript's backtracking can take years over some texts.
 * So a pattern with repeats runs on RE2, in linear time. A pattern that RE2 cannot express runs in JavaScript, under a
 * time limit.
 */

export type Matcher = (text: string) => Match | undefined;

const LIMIT_MS = 2000;
/** With no repeats and no more choices than this, JavaScript's own matcher is safe, and the fastest. */
const MOST_GROUPS = 6;
/** An escape, a class, the start of a look-around, or one character. */
const TOKEN = /\\k<\w+>|\\[\s\S]|\[(?:\\[\s\S]|[^\]\\])*\]|\(\?<?[=!]|[\s\S]/g;
const SPACES = String.raw`\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff`;
/** RE2 has these tokens too, but they match other characters there. So they are spelled out. */
const RESPELLED: Readonly<Record<string, string>> = {
  '.': String.raw`[^\n\r\u2028\u2029]`,
  '\\s': `[${SPACES}]`,
  '\\S': `[^${SPACES}]`,
};
/** Spellings that mean something else to RE2. */
const DIFFERENT_IN_RE2 = /\\[aceghijlmopqyzAC-RT-VX-Z]|^\[\^?\]$|^\[.*(?:\[:|\\S)/;

const require = createRequire(import.meta.url);

/** Returns undefined if RE2 cannot run the pattern with the same meaning. */
function re2Matcher(tokens: readonly string[]): Matcher | undefined {
  if (tokens.some((token) => DIFFERENT_IN_RE2.test(token.replaceAll('\\\\', '')))) return undefined;
  const { RE2JS }: typeof Re2 = require('re2js');
  const source = tokens.map(
    (token) => RESPELLED[token] ?? token.replace(/\\[\s\S]/g, (each) => (each === '\\s' ? SPACES : each)),
  );
  try {
    const pattern = RE2JS.compile(RE2JS.translateRegExp(source.join('')), RE2JS.CASE_INSENSITIVE);
    return (text) => {
      const found = pattern.test(text) ? pattern.matcher(text) : undefined;
      return found?.find() ? { start: found.start(), end: found.end() } : undefined;
    };
  } catch {
    return undefined;
  }
}

/**
 * Returns a pattern that RE2 can run and that matches at least the same texts. Look-arounds are dropped, and a
 * back-reference matches anything.
 */
function loosened(tokens: readonly string[]): string[] {
  let depth = 0;
  return tokens.flatMap((token) => {
    if (depth === 0 && !/^\(\?./.test(token)) return /^\\[1-9k]/.test(token) ? '(?:[\\w\\W]*)' : token;
    depth += token.startsWith('(') ? 1 : token === ')' ? -1 : 0;
    return depth === 0 ? '(?:)' : [];
  });
}

function timeLimitedMatcher(id: string, pattern: RegExp): Matcher {
  const context = createContext({ find, pattern, text: '' });
  const script = new Script('find(pattern, text)');
  return (text) => {
    context.text = text;
    try {
      return script.runInContext(context, { timeout: LIMIT_MS });
    } catch (error) {
      if ((error as { code?: string })?.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new LogsieveError(
        `The rule "${id}" took over ${LIMIT_MS / 1000} seconds on one value. Write its pattern without look-around ` +
          'and back-references, so that it is matched in linear time.',
      );
    }
  };
}

/** Matches a custom rule's pattern as JavaScript would, without regard to case. */
export function customPattern(id: string, source: unknown): Matcher {
  if (typeof source !== 'string' || source === '') throw new UsageError(`The rule "${id}" needs a "pattern".`);
  let pattern: RegExp;
  try {
    pattern = new RegExp(source, 'i');
  } catch (error) {
    throw new UsageError(`The rule "${id}" has a bad pattern. ${errorMessage(error)}.`);
  }
  const tokens: string[] = source.match(TOKEN) ?? [];
  const choices = tokens.filter((token, i) => token === '(' || (token === '?' && tokens[i - 1] !== '('));
  if (!tokens.some((token) => '*+{'.includes(token)) && choices.length <= MOST_GROUPS)
    return (text) => find(pattern, text);
  const loose = loosened(tokens);
  const mayMatch = re2Matcher(loose);
  if (mayMatch && loose.join('') === source) return mayMatch;
  // Starting the timer costs far more than a match, so RE2 first rules out the texts that it can.
  const exact = timeLimitedMatcher(id, pattern);
  return (text) => (!mayMatch || mayMatch(text) ? exact(text) : undefined);
}
