import { ChunkParser } from '../../src/ingest/encode/chunk-parser.js';
import { checkedParseOptions } from '../../src/parse/options.js';
import { RequestReader } from '../../src/parse/request-reader.js';

const DICTIONARIES = ['kind', 'client', 'path', 'query', 'referer', 'agent', 'detail'];

/** Follows the parser's numbers for one dictionary, as the store does. */
function dictionary() {
  let byNumber = [null];
  return ({ kept, firstId, rows, byNames }) => {
    if (kept) byNumber = [null, ...kept.map((old) => byNumber[old])];
    const names = new Map([...byNames].flatMap(([list, indexes]) => indexes.map((index) => [index, list])));
    for (const [i, row] of rows.entries()) byNumber[firstId + i] = JSON.stringify([row, names.get(i)]);
    return byNumber;
  };
}

/**
 * Parses chunks of lines as an import does. Returns one text for each row, with its values in place of their numbers, and
 * one for the rest of each chunk. `plainLines` counts the lines that the kernel has left to the plain parser.
 */
export function parseChunks(chunks, { isPlain, state = {}, forgotten, ...options } = {}) {
  const setup = { ...checkedParseOptions({ logTimezone: 'UTC', ...options }), forgotten, recentStates: [] };
  const parser = new ChunkParser(setup, isPlain);
  const learn = Object.fromEntries(DICTIONARIES.map((name) => [name, dictionary()]));
  const { readAt } = RequestReader.prototype;
  const result = { rows: [], facts: [], details: 0, unusedValues: 0, plainLines: 0 };
  RequestReader.prototype.readAt = function (...given) {
    result.plainLines++;
    return readAt.apply(this, given);
  };
  try {
    for (const [i, lines] of chunks.entries()) {
      const bytes = Buffer.from(`${lines.join('\n')}\n`, 'latin1');
      const parsed = parser.parse({ bytes, after: i === 0 ? { state, hash: 0 } : undefined });
      const { hits, values, findings, rejects, flagged, report } = parsed;
      const texts = Object.fromEntries(DICTIONARIES.map((name) => [name, learn[name](values[name])]));
      const cell = (name, row) => (texts[name] ? texts[name][hits[name][row]] : hits[name][row]);
      for (const [row, line] of hits.line.entries())
        result.rows.push(`${lines[line]} => ${Object.keys(hits).map((name) => `${name}: ${cell(name, row)}`)}`);
      for (const name of DICTIONARIES) {
        const used = new Set(hits[name]);
        result.unusedValues += values[name].rows.filter((_, n) => !used.has(values[name].firstId + n)).length;
      }
      result.details += values.detail.rows.length;
      result.facts.push({ findings, rejects, flagged, report, state: parsed.state, forgotten: parsed.forgotten });
    }
  } finally {
    RequestReader.prototype.readAt = readAt;
  }
  return result;
}
