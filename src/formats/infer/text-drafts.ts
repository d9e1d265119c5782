import { asBytes, toBuffer } from '../../text/bytes.js';
import { nameHintOf } from '../field-names.js';
import { nginxTemplate, readConfigString } from '../match/config-string.js';
import { PADDED, unpadded } from '../match/format-string.js';
import { slotOf } from '../variables.js';
import { assignRoles, type Draft, type PriorKnowledge } from './assign.js';
import { type Cells, cutAt, cutAtSpaces, delimitersIn, grouped, lineOutlineOf } from './cells.js';
import { Column, type Piece } from './column.js';
import { piecesOf } from './pieces.js';

/** This many of the commonest outlines get a draft each, since the requests may not be the commonest lines. */
const MOST_GROUPS = 3;

type Cutter = (line: string) => Cells;

function cuttersFor(line: string): Cutter[] {
  return [...delimitersIn(line).map((delimiter) => (text: string) => cutAt(delimiter, text)), cutAtSpaces];
}

function titlesIn({ cells }: Cells): string[] {
  return cells.map((cell) => cell.replace(/^[ "']+|[ "']+$/g, ''));
}

/** Whether a line names the columns of those below it, as the first line of a CSV file does. */
export function isTitleLine(line: string): boolean {
  if (line.length > 4000 || /\b\d|[/=]/.test(line)) return false;
  return cuttersFor(line).some((cut) => {
    const roles = titlesIn(cut(line)).map((title) => nameHintOf(title)?.role);
    return (
      roles.includes('time') && roles.includes('target') && roles.filter(Boolean).length > Math.max(2, roles.length / 4)
    );
  });
}

/** Writes fixed text and variables as a string for `--log-format`. */
export function formatString(literals: readonly string[], variables: readonly string[]): string {
  const parts = variables.map(
    (name, i) => `${/^\w/.test(literals[i + 1]) ? `\${${name}}` : `$${name}`}${literals[i + 1]}`,
  );
  const format = toBuffer(asBytes(literals[0] + parts.join('')))
    .toString()
    .trim();
  const escaped = format.replace(/[\\\t]/g, (character) => (character === '\t' ? '\\t' : '\\\\'));
  // Some formats would pass for a configuration file's quoting, and need that quoting around them.
  const isPlain = JSON.stringify(readConfigString(escaped).template) === JSON.stringify(nginxTemplate(format));
  return isPlain ? escaped : `'${escaped.replaceAll("'", "\\'")}'`;
}

function draftOf(pieces: readonly Piece[], prior: PriorKnowledge): Draft {
  const columns = pieces.filter((piece) => piece instanceof Column);
  const roles = assignRoles(columns, true, prior);
  const literals = [''];
  for (const piece of pieces) {
    if (piece instanceof Column) literals.push('');
    else literals[literals.length - 1] += piece;
  }
  const variables = columns.map((column) => {
    const name = roles.nameOf(column);
    // A key that is named like a variable, but was found not to be it, needs the prefix `extra_`.
    return (
      roles.variables.get(column) ??
      (slotOf(name) || /^(?:extra_|or$|padded$|wrapper_time$)/.test(name) ? `extra_${name}` : name)
    );
  });
  const open = columns.filter((column) => column.is('absent') && !roles.variables.has(column));
  return { format: formatString(literals, variables), roles, open: open.map((column) => roles.nameOf(column)) };
}

function draftsBy(cut: Cutter, lines: readonly string[], prior: PriorKnowledge): Draft[] {
  const all = lines.map(cut);
  const groups = grouped(all, lineOutlineOf);
  // The commonest outlines are drafted even if the first line has another, because their layouts may read it too.
  const chosen = groups.filter((group, i) => i < MOST_GROUPS || group.includes(all[0]));
  const titles = prior.titles === undefined ? [] : titlesIn(cut(prior.titles));
  return chosen.map((group) =>
    draftOf(piecesOf(group, 0, titles.length === group[0].cells.length ? titles : []), prior),
  );
}

/** The ways in which lines of text could be laid out. The first line is the one that must be read. */
export function textDrafts(lines: readonly string[], prior: PriorKnowledge): Draft[] {
  // Titles show what separates the fields.
  const cutters = cuttersFor(lines[0]);
  const titled = cutters.filter((cut) => prior.titles && cut(prior.titles).cells.length === cut(lines[0]).cells.length);
  const drafts = (texts: readonly string[]): Draft[] =>
    (titled.length > 0 ? titled : cutters).flatMap((cut) => draftsBy(cut, texts, prior));
  const tight = lines.map((line) => unpadded(asBytes(line)));
  const padded = tight.some((line, i) => line !== lines[i]) ? drafts(tight) : [];
  // The spaces before a right-aligned number vary from line to line, so they cannot be fixed text.
  const widths = new Set(lines.map((line) => /(?<=\S) {2,}(?=\d+ )/.exec(line.replace(/"[^"]*"/g, '""'))?.[0]));
  const isAligned = [...widths].filter(Boolean).length > 1;
  return [...(isAligned ? [] : drafts(lines)), ...padded.map((draft) => ({ ...draft, format: PADDED + draft.format }))];
}
