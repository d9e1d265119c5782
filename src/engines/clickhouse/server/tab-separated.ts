import { isUtf8 } from 'node:buffer';
import type { Readable } from 'node:stream';
import split2 from 'split2';
import type { Value } from '../../../query/question.js';
import type { QueryResult } from '../../../query/user-sql.js';
import { asBytes, toBuffer } from '../../../text/bytes.js';
import { BadAnswer } from './faults.js';
import { hexEscapes } from './literals.js';

/*
 * Results are read as tab-separated text, which unlike JSON keeps every byte and digit on every server version.
 *
 * A server that fails after sending status 200 writes its exception at the current position, even inside a field, and
 * may then end the response normally. Log text can look like an exception too. The difference is that a real exception
 * is the last thing in the response.
 */

const BATCH_ROWS = 500;
const EXCEPTION_START = /Code: \d+[.,] .*(?:Exception|e\.what\(\))|std::exception/;
const EXCEPTION_END = /e\.what\(\) = |\(version \d|__exception__/;
/** Current servers write this marker before and after an exception. */
const EXCEPTION_FRAME = '__exception__';
/** An exception may quote the query, or hold a stack trace. */
const MOST_EXCEPTION_LINES = 500;

const ESCAPES: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', 0: '\0' };

function readField(field: string, type: string): Value {
  if (field === '\\N') return null;
  if (/^(?:Nullable\()?U?Int\d/.test(type)) return Number.isSafeInteger(Number(field)) ? Number(field) : BigInt(field);
  if (/^(?:Nullable\()?(?:Float|Decimal)/.test(type)) return Number.isFinite(Number(field)) ? Number(field) : null;
  if (!/[\\\x80-\xff]/.test(field)) return field;
  const bytes = toBuffer(asBytes(field.replace(/\\(.)/gs, (_, character: string) => ESCAPES[character] ?? character)));
  return isUtf8(bytes) ? bytes.toString() : bytes;
}

/** Yields batches of lines, split into fields. A line is held back until it is known not to be part of an exception. */
async function* wholeLines(body: Readable): AsyncGenerator<string[][]> {
  const lines = split2('\n', { decodeStrings: false });
  let isLineOpen = false;
  body
    .setEncoding('latin1')
    .on('error', (error) => lines.destroy(error))
    .on('data', (text: string) => {
      isLineOpen = !text.endsWith('\n');
    })
    .pipe(lines);
  let batch: string[][] = [];
  let [width, suspect, isBroken] = [0, -1, false];
  const suspectText = (): string =>
    batch
      .slice(suspect)
      .map((fields) => fields.join('\t'))
      .join('\n');
  try {
    for await (const line of lines as AsyncIterable<string>) {
      if (suspect < 0 && batch.length >= BATCH_ROWS) {
        yield batch;
        batch = [];
      }
      const fields = line.split('\t');
      width ||= fields.length;
      const isFirstSign = suspect < 0 && (fields.length !== width || line.includes(EXCEPTION_FRAME));
      if (isFirstSign || (!isBroken && EXCEPTION_START.test(line))) suspect = batch.length;
      isBroken ||= fields.length !== width;
      batch.push(fields);
      if (suspect < 0 || batch.length - suspect < MOST_EXCEPTION_LINES) continue;
      if (isBroken) break;
      suspect = -1;
    }
  } catch (error) {
    // Current servers break the connection after their exception.
    throw suspect >= 0 && /Code: \d/.test(suspectText()) ? new BadAnswer(suspectText()) : error;
  } finally {
    body.destroy();
  }
  const last = batch.findLast((fields) => fields.join('') !== '')?.at(-1) ?? '';
  if (suspect >= 0 && (isBroken || EXCEPTION_START.test(last) || EXCEPTION_END.test(last)))
    throw new BadAnswer(suspectText());
  if (isLineOpen) throw new BadAnswer('that ends inside a row');
  yield batch;
}

/** Reads TabSeparatedWithNamesAndTypes. `explain` makes the error for a fault that comes after the first rows. */
export async function readResult(body: Readable, explain: (error: unknown) => Error): Promise<QueryResult> {
  const lines = wholeLines(body);
  const [names, types, ...first]: string[][] = (await lines.next()).value ?? [];
  if (!types?.every((type) => /^[A-Z]/.test(type))) {
    await lines.return(undefined);
    throw new BadAnswer(names?.join(' ') ?? 'with no content');
  }
  const read = (batch: string[][]): Value[][] =>
    batch.map((fields) => fields.map((field, i) => readField(field, types[i])));
  async function* batches(): AsyncGenerator<Value[][]> {
    try {
      if (first.length > 0) yield read(first);
      for await (const batch of lines) yield read(batch);
    } catch (error) {
      throw explain(error);
    } finally {
      body.destroy();
    }
  }
  return { columns: names.map((name) => String(readField(name, 'String'))), batches: batches() };
}

/** Spells a number, text or NULL as a field of a TabSeparated insert. */
export function writeField(value: Value): string {
  if (value === null) return '\\N';
  if (value instanceof Uint8Array) return hexEscapes(value);
  return String(value).replace(/[\\\t\n\r]/g, hexEscapes);
}
