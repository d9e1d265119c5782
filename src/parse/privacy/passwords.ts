import { looksGenerated } from '../../formats/credentials.js';
import type { Edit, Unescaped } from './unescaped.js';

/** Matches `user:`, but not words such as `mailto:` and `from:`, which are followed by a mail address. */
const USER = String.raw`(?!(?:mailto|acct|sips?|xmpp|smtp|from|to|b?cc|e?mail|author|owner|user):)[\w.~-]{1,64}:(?!/)`;
/** Where an authority may begin: after `//`, as a word of its own, or inside a URL if a host's name follows. */
const AUTHORITY = new RegExp(
  String.raw`//|(?<=^|[ "=])(?=${USER})|(?<=[/?&])(?=${USER}[^/ @]{1,200}@[\w-]{1,63}\.\w)`,
  'gi',
);

/**
 * Removes the password from `//bob:secret@host`. A generated user name goes too, as some services put a token there.
 */
export function passwordEdits(view: Unescaped): Edit[] {
  const { text } = view;
  const edits: Edit[] = [];
  if (!text.includes('@')) return edits;
  const starts = new RegExp(AUTHORITY);
  for (let found = starts.exec(text); found; found = starts.exec(text)) {
    const start = found.index + found[0].length;
    let [colon, mark, end] = [-1, -1, start];
    for (; end < text.length; end++) {
      // A delimiter ends the authority only if it is escaped no more deeply than the authority's own colon or slash.
      if ('/?# "'.includes(text[end]) && view.canEnd(colon < 0 ? found.index : colon, end)) break;
      if (text[end] === '@') mark = end;
      else if (text[end] === ':' && colon < 0) colon = end;
    }
    if (colon >= 0 && colon < mark) edits.push([colon + 1, mark, '']);
    const userEnd = colon >= 0 && colon < mark ? colon : mark;
    if (mark >= 0 && text[found.index - 1] === ':' && looksGenerated(text.slice(start, userEnd)))
      edits.push([start, userEnd, '']);
    starts.lastIndex = Math.max(end, start + 1);
  }
  return edits;
}
