import type { CharsetPreview } from '../../library/maintenance/redecode.js';
import type { OutputFormat } from '../../output/format.js';
import { writeRecords } from '../../output/rows.js';
import { writeSections } from '../../output/sections.js';
import type { Sink } from '../../output/sink.js';
import { counted } from '../../text/numbers.js';

/** More charsets than this do not fit beside each other on a screen. */
const MOST_COLUMNS = 4;

/** One URL's readings, with the charsets that agree on one line. */
function readingRows(readings: Readonly<Record<string, string>>): { reads_as: string; charset: string }[] {
  const charsets = new Map<string, string[]>();
  for (const [name, text] of Object.entries(readings)) charsets.set(text, [...(charsets.get(text) ?? []), name]);
  return [...charsets].map(([text, names]) => ({ reads_as: text, charset: names.join(', ') }));
}

/**
 * Writes a row for each URL and a column for each charset. If a table would be too wide, each URL gets a small table.
 */
export async function writePreview(
  sink: Sink,
  format: OutputFormat,
  { charsets, urls }: CharsetPreview,
): Promise<void> {
  if (format === 'table' && charsets.length > MOST_COLUMNS) {
    const sections = urls.map(({ label, host, requests, target, current, readings }) => {
      const about = [host, label && `label ${label}`, counted(requests, 'request'), `now ${current}`].filter(Boolean);
      return { id: target, title: `${target} (${about.join(', ')})`, rows: readingRows(readings) };
    });
    return writeSections(sink, format, sections);
  }
  const sites = (['label', 'host'] as const).filter((key) => format !== 'table' || urls.some((url) => url[key]));
  const rows = urls.map(({ readings, ...url }) => ({ ...url, ...readings }));
  await writeRecords(sink, format, [...sites, 'requests', 'target', 'current', ...charsets], [rows]);
}
