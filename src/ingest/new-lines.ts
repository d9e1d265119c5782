import {
  addGoneLines,
  CAUSES,
  type Cause,
  extendForgottenLine,
  goneLines,
  hasForgottenFirstLine,
  rangesOf,
} from '../store/chunks/gone-lines.js';
import { pickRows } from '../store/columns/batch.js';
import { removeProvisional } from '../store/removal/removal.js';
import { readBytes } from '../text/bytes.js';
import { forgottenAmong } from './identity/forgotten-lines.js';
import type { Matches } from './identity/line-matcher.js';
import type { ParsedLines } from './identity/parsed-lines.js';
import { passRepeats } from './known-lines.js';
import { extendLog } from './log-growth.js';
import type { Progress, RunContext } from './run-context.js';

/** Whether the unfinished last line of an input is the start of a stored or forgotten line. */
async function isCutCopy(run: RunContext, { position, matcher }: Progress, lines: ParsedLines): Promise<boolean> {
  // Nothing is left of a forgotten line to compare, but its time.
  if (position.line === 1 && lines.isRequest(0) && hasForgottenFirstLine(run.session.db, lines.times[0])) return true;
  return run.stored.hasLineStarting(readBytes(lines.bytesOf(0)), position, matcher);
}

/** The stored unfinished lines that give way to their longer forms. A request never gives way to a line that is none. */
function outgrownLines(input: Progress, lines: ParsedLines, { outgrown }: Matches): Matches['outgrown'] {
  const all = [...input.unfinished.splice(0).map((chunk) => ({ chunk, line: 0 })), ...outgrown];
  return all.filter(
    ({ chunk, line }, i) =>
      all.findIndex((each) => each.chunk.id === chunk.id) === i && (chunk.requests === 0 || lines.isRequest(line)),
  );
}

/** Adds the next lines of an input to its log. Those that are neither repeats nor gone get a row. */
export async function storeLines(run: RunContext, input: Progress, lines: ParsedLines, isIdle: boolean): Promise<void> {
  const { session, label, stored, writer } = run;
  const { db } = session;
  const { position, matcher } = input;
  const { parsed } = lines;
  const others = run.otherLogs.get(position.logId ?? 0);
  const matches = matcher.match(lines, { db, label, stored, position, others, replaced: input.unfinished });
  const { sources } = matches;
  const outgrown = outgrownLines(input, lines, matches);
  if (parsed.provisional && sources[0] === 0 && outgrown.length === 0 && (await isCutCopy(run, input, lines))) {
    writer.addValues(parsed, false);
    return input.tally.addKnown(1);
  }
  // An unfinished line that is gone must not come back when it is finished.
  const gone = (cause: Cause): Matches['outgrown'] =>
    outgrown.filter(({ chunk }) => goneLines(db, chunk.id, cause).length > 0);
  const [pruned, forgotten] = CAUSES.map(gone);
  const goneIndexes: Record<Cause, number[]> = {
    pruned: pruned.map(({ line }) => line),
    forgotten: [
      ...forgotten.map(({ line }) => line),
      ...forgottenAmong(db, lines, (id) => matcher.hasHad(stored, position, id)),
    ],
  };
  const isNew = Uint8Array.from(sources, (source) => Number(source === 0));
  for (const cause of CAUSES) goneIndexes[cause] = goneIndexes[cause].filter((line) => isNew[line] === 1);
  for (const line of Object.values(goneIndexes).flat()) isNew[line] = 0;
  const isAllNew = !isNew.includes(0);
  writer.addValues(parsed, isAllNew);
  const second = isAllNew ? [] : await passRepeats(run, input, lines, sources);
  for (const { chunk } of outgrown) {
    removeProvisional(db, chunk.id);
    stored.noteChange(chunk.id);
  }
  const { id, first } = extendLog(run, input, {
    lines,
    sources,
    rowsFrom: (from) =>
      isAllNew && from === 0 ? parsed : pickRows(parsed, (line) => (isNew[line] ? from + line : -1)),
    hasRequests: parsed.hits.line.some((line) => isNew[line] === 1),
    replaced: outgrown.flatMap(({ chunk, line }) => (line === 0 ? chunk : [])),
    isGrowing: run.following || isIdle,
  });
  for (const cause of CAUSES) addGoneLines(db, id, cause, rangesOf(goneIndexes[cause].map((line) => first + line)));
  for (const { chunk, line } of forgotten) extendForgottenLine(db, chunk.id, id, lines.hashFrom(chunk.seed, line));
  // A line that was stored before it was finished has been counted as new once.
  for (const { chunk, line } of outgrown) if (chunk.requests > 0) isNew[line] = 0;
  for (const line of second) isNew[line] = 1;
  input.tally.addParsed(lines, isNew, position.line);
}
