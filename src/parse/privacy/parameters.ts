import type { ValueTest } from '../../formats/credentials.js';
import { toByteString } from '../../text/bytes.js';
import type { Edit, Unescaped } from './unescaped.js';

/** In a `url`, only `&` ends a value. In a `line` or a user agent, a space or a quote ends it too. */
export type Syntax = 'url' | 'line';

const SPACE = String.raw`(?:[ \t\r\n+]|\\[nrt])`;
const QUOTES = `"'`;

/** The separators that can stand between a name and its value. */
const LEADS = [
  // A part of multipart/form-data.
  String.raw`(?<part>(?<=name="[^"]{1,200})"(?:\r\n|\\r\\n){2})`,
  // A JSON key. Inside CSV, its quotes are doubled.
  `(?<key>""?|')${SPACE}{0,8}:${SPACE}{0,8}`,
  '(?<equals>=| = )',
  '(?<colon>: ?)',
  String.raw`(?<element>(?<=<[\w:.-]{1,200})>)`,
].join('|');

/** A name may also follow `\n`, `\r` or `\t`, because `Unescaped` leaves those escapes as they are. */
const NAME_START = String.raw`(?:(?<![\w\x80-\xff-])|(?<=\\[nrt]))`;
const SUBSCRIPTS = String.raw`\]?(?:\[[^[\]=&]{0,100}\]){0,16}`;

const LONGEST_NAME = 100;

/** Matches one word of a name, so `password` is also found in `user.password` and `user[password]`. */
export const ANY_NAME = String.raw`(?!(?<=\\)[nrt])[\w-]{1,${LONGEST_NAME}}`;

/** A URL without escapes, quotes or brackets. Its only names are the words before a `=`, and a `&` ends each value. */
const PLAIN_URL = /^[\w=&,.+/:?#*~-]*$/;
const IS_IN_NAME = Array.from({ length: 128 }, (_, code) => /[\w-]/.test(String.fromCharCode(code)));

/**
 * A longer value is blanked without being tested. The search would otherwise go on inside it, and take quadratic time.
 */
const LONGEST_TESTED = 2000;

function isBlanked(text: string, [start, end]: Edit, mustGo: ValueTest): boolean {
  return end !== start && (end - start > LONGEST_TESTED || mustGo(text.slice(start, end)));
}

/**
 * Gives the test for which values of a name are blanked, or undefined for none. `isField` marks a key of a line's JSON.
 */
type NameTest = (name: string, isField: boolean) => ValueTest | undefined;

/** Finds the values of parameters: in URLs, forms, JSON and XML, nested in any way. */
export class Parameters {
  readonly #lead: RegExp;
  readonly #testOf: NameTest;
  readonly #takesAnyName: boolean;

  /** `names` is the source of a regular expression. */
  constructor(names: string, testOf: NameTest) {
    this.#lead = new RegExp(`${NAME_START}(?<name>${names})(?=(?<subscripts>${SUBSCRIPTS})(?<lead>${LEADS}))`, 'gi');
    this.#testOf = testOf;
    this.#takesAnyName = names === ANY_NAME;
  }

  edits(view: Unescaped, syntax: Syntax): Edit[] {
    if (this.#takesAnyName && syntax === 'url' && PLAIN_URL.test(view.text) && view.text === view.logged)
      return this.#plainEdits(view.text);
    const edits: Edit[] = [];
    const lead = this.#lead;
    lead.lastIndex = 0;
    for (let found = lead.exec(view.text); found; found = lead.exec(view.text)) {
      const { name = '', key } = found.groups ?? {};
      const mustGo = this.#testOf(name, syntax === 'line' && key !== undefined);
      const edit = mustGo && valueEdit(view, found, syntax);
      if (!edit || !isBlanked(view.text, edit, mustGo)) continue;
      edits.push(edit);
      lead.lastIndex = edit[1];
    }
    return edits;
  }

  /** Most queries are plain, and this is several times faster than the search for names. */
  #plainEdits(text: string): Edit[] {
    const edits: Edit[] = [];
    for (let equals = text.indexOf('='); equals >= 0; equals = text.indexOf('=', equals + 1)) {
      let start = equals;
      while (start > 0 && IS_IN_NAME[text.charCodeAt(start - 1)]) start--;
      const mustGo = start < equals && equals - start <= LONGEST_NAME && this.#testOf(text.slice(start, equals), false);
      if (!mustGo) continue;
      const end = text.indexOf('&', equals);
      const edit: Edit = [equals + 1, end < 0 ? text.length : end, ''];
      if (!isBlanked(text, edit, mustGo)) continue;
      edits.push(edit);
      equals = edit[1];
    }
    return edits;
  }
}

/** The parameters of `--redact-param`. `token` matches `user[token]`, `token[]` and `user.token`, not `csrf_token`. */
export class NamedParameters extends Parameters {
  readonly #whole: RegExp;

  constructor(names: readonly string[]) {
    const spellings = names.map((name) =>
      toByteString(name)
        .split(' ')
        .map((word) => word.replace(/[^\w\x80-\xff]/g, (mark) => `\\${mark}` as typeof mark))
        .join('[ +]'),
    );
    super(spellings.join('|'), () => () => true);
    this.#whole = new RegExp(`${NAME_START}(?:${spellings.join('|')})${SUBSCRIPTS}$`, 'i');
  }

  /** Whether a logged field is one of the parameters. nginx logs the parameter `token` as the field `arg_token`. */
  includes(field: string): boolean {
    return this.#whole.test(field.replace(/^arg_/, ''));
  }
}

/** The first `mark` from `from` on that can close what the character at `opening` began, or else the text's end. */
function endAt(view: Unescaped, mark: RegExp, opening: number, from: number): number {
  mark.lastIndex = from;
  for (let found = mark.exec(view.text); found; found = mark.exec(view.text))
    if (view.canEnd(opening, found.index)) return found.index;
  return view.text.length;
}

function quotedEdit(view: Unescaped, at: number, quote: string): Edit {
  const start = at + quote.length;
  return [start, endAt(view, new RegExp(quote, 'g'), at, start), ''];
}

/** Blanks a JSON value. A string, array or object becomes empty, and anything else becomes `null`. */
function jsonEdit(view: Unescaped, at: number, keyQuote: string): Edit {
  const { text } = view;
  if (text.startsWith(keyQuote, at)) return quotedEdit(view, at, keyQuote);
  if (at < text.length && QUOTES.includes(text[at])) return quotedEdit(view, at, text[at]);
  if (text[at] !== '[' && text[at] !== '{') {
    const length = text.slice(at).search(/[,}\] &]|$/);
    return [at, at + length, length === 0 ? '' : 'null'];
  }
  let end = at + 1;
  for (let open = 1; end < text.length; end++) {
    if (QUOTES.includes(text[end])) end = quotedEdit(view, end, text[end])[1];
    else if ('[{'.includes(text[end])) open++;
    else if (']}'.includes(text[end]) && --open === 0) break;
  }
  return [at + 1, Math.min(end, text.length), ''];
}

/** A path segment is sought only this far back, which keeps the search linear. */
const LONGEST_SEGMENT = 200;

/** Whether the name at `at` is a path parameter, as in `/cart;jsessionid=a1`, and does not follow an `&amp;`. */
function isInPath(text: string, at: number): boolean {
  return (
    text[at - 1] === ';' && /\/[^?&=;/ "]*(?:;[^?&;/ "]*)*;$/.test(text.slice(Math.max(0, at - LONGEST_SEGMENT), at))
  );
}

function valueEdit(view: Unescaped, found: RegExpExecArray, syntax: Syntax): Edit | undefined {
  const { text } = view;
  const { subscripts = '', lead = '', part, key, colon, element } = found.groups ?? {};
  const at = found.index + found[0].length + subscripts.length + lead.length;
  const upTo = (mark: RegExp): number => {
    mark.lastIndex = at;
    return mark.exec(text)?.index ?? text.length;
  };
  if (part) return [at, upTo(/(?:\r\n|\\r\\n)--/g), ''];
  if (element) return [at, upTo(/<\//g), ''];
  if (key) return jsonEdit(view, at, key);
  if (colon && syntax === 'url') return undefined;
  if (isInPath(text, found.index)) return [at, endAt(view, /[&;/? \t"]/g, at - 1, at), ''];
  if (syntax === 'url') return [at, endAt(view, /&/g, at - 1, at), ''];
  // After `?token=` a quote ends the request; after ` token=` it begins the value.
  const isInUrl = /[?&;#]/.test(text[found.index - 1] ?? '');
  if (!isInUrl && at < text.length && QUOTES.includes(text[at])) return quotedEdit(view, at, text[at]);
  // The punctuation of `(token=a1; lang=en)` stays.
  const end = endAt(view, colon ? /[& \t"]|[;,)](?= |$)|\\r\\n/g : /[& \t"]|[;,)](?= |$)/g, at - 1, at);
  return [at, end, colon && end > at ? '-' : ''];
}
