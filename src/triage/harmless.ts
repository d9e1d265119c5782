import type { ByteString } from '../text/bytes.js';
import type { Field } from './rules/rule.js';
import { SCANNER_AGENT } from './rules/scanner-agents.js';

/*
 * Most values are plain words that no built-in rule can match. Recognising those is far quicker than running the rules.
 * A property test checks these shortcuts against the rules.
 */

/** The attacks that can be spelled with only letters, digits and `_./=&?-`. */
const PLAIN_ATTACK_WORDS =
  /xn--|&&|__|\/dev\/|\/eval-|class\.|constructor\.|_url_include|_prepend_file|invokefunction|document\.cookie|cmd\.exe/i;

/** The words of the usual browsers' agents. Between them are only versions and punctuation. */
const BROWSER_WORDS =
  'Mozilla Windows NT Win WOW x Macintosh Intel Mac OS X Linux Ubuntu Android K iPhone iPad CPU AppleWebKit KHTML ' +
  'like Gecko Chrome CriOS Edg OPR Firefox rv Version Mobile E Safari';
const BROWSER = new RegExp(
  String.raw`^(?:(?:${BROWSER_WORDS.replaceAll(' ', '|')})(?![A-Za-z])|[\d_./:() ]|[;,] (?=[A-Za-z]))*$`,
);

const PLAIN: Readonly<Record<Field, (raw: ByteString) => boolean>> = {
  path: (raw) => raw === '/',
  query: (raw) => /^[\w=&,-]*$/.test(raw) && !/cmd=|command=|exec|shell=|run=|\bc=|xn--|_url_inc|_prepend_/i.test(raw),
  referer: (raw) => /^https?:\/\/[\w.-]*(?::\d+)?(?:[/?][\w./=&?-]*)?$/i.test(raw) && !PLAIN_ATTACK_WORDS.test(raw),
  host: (raw) => /^[\w.-]*$/.test(raw) && !/xn--/i.test(raw),
  'user-agent': (raw) =>
    BROWSER.test(raw) || (/^[\w./-]*$/.test(raw) && !PLAIN_ATTACK_WORDS.test(raw) && !SCANNER_AGENT.test(raw)),
};

/** A longer value always goes through the rules, which keeps the patterns here from meeting huge inputs. */
const LONGEST_SKIPPED = 2000;

export function isHarmless(field: Field, raw: ByteString): boolean {
  return raw.length < LONGEST_SKIPPED && PLAIN[field](raw);
}

/**
 * Whether a path consists of plain words. Only the rules about file names can match such a path, and it needs no
 * folding.
 */
export function isWordsOnlyPath(raw: ByteString): boolean {
  return raw.length < LONGEST_SKIPPED && /^[\w./-]*$/.test(raw) && !raw.includes('..') && !PLAIN_ATTACK_WORDS.test(raw);
}
