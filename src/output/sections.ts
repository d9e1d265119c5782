import { printable } from '../text/printable.js';
import { jsonCell, markdownCell } from './cells.js';
import type { OutputFormat } from './format.js';
import { writeLines } from './lines.js';
import { type Fields, writeRecords } from './rows.js';
import type { Sink } from './sink.js';
import { styled } from './terminal-text.js';

/** One table of a result that has several. */
export interface Section {
  /** Its key in JSON. */
  readonly id: string;
  readonly title: string;
  /** An object alone is one row, and stays an object in JSON. */
  readonly rows: readonly Fields[] | Fields;
  /** For people, these lines take the table's place. */
  readonly summary?: readonly string[];
  /** For people, only so many rows are shown. */
  readonly mostShown?: number;
}

function rowsOf({ rows }: Section): readonly Fields[] {
  return Array.isArray(rows) ? rows : [rows as Fields];
}

async function writeForPeople(sink: Sink, format: 'table' | 'markdown', sections: readonly Section[]): Promise<void> {
  for (const [i, section] of sections.filter((each) => rowsOf(each).length > 0).entries()) {
    const rows = rowsOf(section);
    const { title, summary, mostShown = rows.length } = section;
    if (i > 0) await sink.write('\n');
    if (format === 'table' && summary) {
      await writeLines(sink, summary);
      continue;
    }
    if (summary && Object.keys(rows[0]).length === 0) {
      await sink.write(`## ${markdownCell(title)}\n\n${summary.map((line) => `- ${markdownCell(line)}\n`).join('')}`);
      continue;
    }
    const heading = rows.length > mostShown ? `${title} (${mostShown} of ${rows.length}; --limit 0 shows all)` : title;
    await sink.write(
      format === 'table' ? `${styled(printable(heading), 'bold', sink.colour)}\n` : `## ${markdownCell(heading)}\n\n`,
    );
    await writeRecords(sink, format, Object.keys(rows[0]), [rows.slice(0, mostShown)]);
  }
}

/** JSON is one object with a key for each section. Formats of flat rows get a `section` column. */
export async function writeSections(sink: Sink, format: OutputFormat, sections: readonly Section[]): Promise<void> {
  if (format === 'table' || format === 'markdown') return writeForPeople(sink, format, sections);
  if (format === 'json')
    return sink.write(`${jsonCell(Object.fromEntries(sections.map(({ id, rows }) => [id, rows])))}\n`);
  const rows = sections.flatMap((section) => rowsOf(section).map((row) => ({ section: section.id, ...row })));
  if (format === 'jsonl') return sink.write(rows.map((row) => `${jsonCell(row)}\n`).join(''));
  await writeRecords(sink, format, [...new Set(['section', ...rows.flatMap(Object.keys)])], [rows]);
}
