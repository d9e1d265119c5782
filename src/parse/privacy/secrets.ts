import {
  EVIDENT_SECRET,
  isCredential,
  isCredentialName,
  looksGenerated,
  SIGN_OF_SECRET,
  secretsOf,
} from '../../formats/credentials.js';
import { memoize } from '../../text/memoize.js';
import { ANY_NAME, Parameters, type Syntax } from './parameters.js';
import { passwordEdits } from './passwords.js';
import type { Edit, Unescaped } from './unescaped.js';

/* Finds the credentials in a URL or a line. formats/credentials.ts says what they look like. */

/** More parameter names than a site's own URLs have. */
const CACHED_NAMES = 5000;
const testOf = memoize(CACHED_NAMES, secretsOf);

/** A key of a line's JSON is the name of a logged field. */
const PARAMETERS = new Parameters(ANY_NAME, (name, isField) =>
  isField && isCredentialName(name) ? () => true : testOf(name),
);

/** Matches a character that introduces a value or ends a password, or an escape that may stand for such a character. */
const HAS_VALUES = /[=:>@\\]|%(?:25|[34u])/i;

/** A quick test that rules out most paths before they are searched. */
export function mayHoldSecrets(logged: string): boolean {
  return HAS_VALUES.test(logged) || SIGN_OF_SECRET.test(logged);
}

/** The secrets that are recognised by a parameter's name, or as the password of a URL. */
export function namedSecrets(view: Unescaped, syntax: Syntax): Edit[] {
  return [...PARAMETERS.edits(view, syntax), ...passwordEdits(view)];
}

/** The secrets that are recognised by their own form, such as JSON Web Tokens. */
export function evidentSecrets({ text }: Unescaped): Edit[] {
  if (!SIGN_OF_SECRET.test(text)) return [];
  return [...text.matchAll(EVIDENT_SECRET)].flatMap(({ 0: found, index }): Edit[] =>
    looksGenerated(found) ? [[index, index + found.length, '']] : [],
  );
}

/** These headers have spaces in their values, and so end only with their field. */
const HEADER = /(?<=(?:cookie|authori[sz]ation)(?:: ?|=))[^ "'\\\t\r\n|](?:(?!\\[rn])[^"\t\r\n|])*/gi;
/** A field in quotes, between tabs or in HAProxy's braces. Its end may be missing if the line was cut. */
const FIELD = /(?<=(?:^|[ ,;[\t])"|[\t{|])[^"\t{|}]+(?<endOfKey>" ?:)?/g;
/** A request line or a URL loses only its secret parts. */
const REQUEST_OR_URL = /^(?:[A-Z]+ )?(?:\/|https?:)/;
/** A cookie's value, in a list of them that has no quotes around it. */
const LISTED_COOKIE =
  /(?<=;[ +][\w.$-]{1,128}=)[^ ";\t\\]+|(?<=(?:^|[ \t])[\w.$-]{1,128}=)[^ ";\t=]+=*(?=;[ +][\w.$-]{1,128}=)/g;

/** The cookies and credentials in a line that could not be parsed, where fields may have no name. */
export function headerSecrets({ text }: Unescaped): Edit[] {
  const fields = [...text.matchAll(FIELD)].filter(
    ({ 0: value, groups }) => !groups?.endOfKey && !REQUEST_OR_URL.test(value) && isCredential('field_', value),
  );
  return [...text.matchAll(HEADER), ...fields, ...text.matchAll(LISTED_COOKIE)].map(({ 0: found, index }) => [
    index,
    index + found.length,
    '',
  ]);
}
