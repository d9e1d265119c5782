import { showingBlanks } from '../text/blanks.js';
import { printable } from '../text/printable.js';

/* Log content is untrusted. Each function here makes a value safe for one kind of reader. */

/** Lists and objects stay whole in JSON, and are spelled out elsewhere. */
export type Cell = string | number | bigint | boolean | Uint8Array | null | undefined | object;

export function isNumber(cell: Cell): cell is number | bigint {
  return typeof cell === 'number' || typeof cell === 'bigint';
}

/** Text with no control or invisible character. Bytes are in hex. */
export function plainCell(cell: Cell): string {
  if (cell === null || cell === undefined) return '';
  if (cell instanceof Uint8Array) return Buffer.from(cell).toString('hex');
  if (Array.isArray(cell)) return cell.map(plainCell).join(', ');
  if (typeof cell === 'object')
    return Object.entries(cell)
      .map(([key, value]) => `${printable(key)} ×${plainCell(value)}`)
      .join(', ');
  return printable(String(cell));
}

function escapeUnits(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** JSON that keeps every digit, and spells unprintable characters as `\uXXXX`, since JSON is read in terminals too. */
export function jsonCell(cell: Cell): string {
  if (typeof cell === 'bigint') return String(cell);
  if (cell === Infinity || cell === -Infinity) return cell > 0 ? '1e999' : '-1e999';
  const json = JSON.stringify(cell instanceof Uint8Array ? plainCell(cell) : (cell ?? null));
  return /[\x7f-\uffff]/.test(json) ? json.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escapeUnits) : json;
}

/** A spreadsheet takes a cell that starts with one of these for a formula. An apostrophe in front keeps it text. */
function sheetCell(cell: Cell, formula: RegExp): string {
  const text = plainCell(cell);
  return !isNumber(cell) && formula.test(text) ? `'${text}` : text;
}

export function csvCell(cell: Cell): string {
  const text = sheetCell(cell, /^\s*[=+\-@＝＋－＠]/);
  // Spreadsheets in many countries split at semicolons.
  return /[",;]|^ | $/.test(text) || cell === '' ? `"${text.replaceAll('"', '""')}"` : text;
}

export function tsvCell(cell: Cell): string {
  return sheetCell(cell, /^\s*[=+\-@＝＋－＠"]/);
}

/** Escapes Markdown's punctuation, HTML, and what would be made a link unasked. */
export function markdownCell(cell: Cell): string {
  if (isNumber(cell)) return String(cell);
  return showingBlanks(plainCell(cell))
    .replace(/[\\`*_[\]|~!#$@]|:(?=\/\/|\w+:(?!\d))|(?<=www)\./gi, '\\$&')
    .replace(/[&<>]/g, (character) => ({ '&': '&amp;', '<': '&lt;' })[character] ?? '&gt;');
}
