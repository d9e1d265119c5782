import {
  addGoneLines,
  CAUSES,
  type Cause,
  extendForgottenLine,
  goneLines,
  hasForgottenFirstLine,
  rangesOf,
} from '../../store/chunks/gone-lines.js';
import { pickRows } from '../../store/columns/batch.js';
import { removeProvisional } from '../../store/removal/removal.js';
import { readBytes } from '../../text/bytes.js';
import { forgottenAmong } from '../identity/forgotten-lines.js';
import type { Superseded } from '../identity/line-matcher.js';
import type { ParsedLines } from '../identity/parsed-lines.js';
import { appendToLog } from './append-to-log.js';
import type { InputState, RunContext } from './context.js';
import { handleRepeats } from './known-lines.js';

/** Whether the unfinished last line of an input is the start of a stored or forgotten line. */
async function startsKnownLine(
  run: RunContext,
  { position, matcher }: InputState,
  lines: ParsedLines,
): Promise<boolean> {
  // Of a forgotten line, only its time is left to compare.
  if (position.line === 1 && lines.isRequest(0) && hasForgottenFirstLine(run.session.db, lines.times[0])) return true;
  return run.stored.hasLineStarting(readBytes(lines.bytesOf(0)), position, matcher);
}

/** The stored unfinished lines that these lines replace, each once. A request is replaced only by a request. */
function takeSuperseded(input: InputState, lines: ParsedLines, found: readonly Superseded[]): Superseded[] {
  const all = [...input.unfinished.splice(0).map((chunk) => ({ chunk, line: 0 })), ...found];
  return all.filter(
    ({ chunk, line }, i) =>
      all.findIndex((each) => each.chunk.id === chunk.id) === i && (chunk.requests === 0 || lines.isRequest(line)),
  );
}

/** A 1 for each line that repeats none. A loop inside `storeLines` would have V8 optimise all of that, again and again. */
function withoutSource(sources: Float64Array): Uint8Array {
  const marks = new Uint8Array(sources.length);
  for (let line = 0; line < marks.length; line++) if (sources[line] === 0) marks[line] = 1;
  return marks;
}

/** Adds the next lines of an input to its log. A line gets a row unless it is a repeat, or was pruned or forgotten. */
export async function storeLines(
  run: RunContext,
  input: InputState,
  lines: ParsedLines,
  isIdle: boolean,
): Promise<void> {
  const { session, label, stored, writer } = run;
  const { db } = session;
  const { position, matcher } = input;
  const { parsed } = lines;

  const differentLogs = run.differentLogs.get(position.logId ?? 0);
  const matches = matcher.match(lines, { db, label, stored, position, differentLogs, replaced: input.unfinished });
  const { sources } = matches;
  const superseded = takeSuperseded(input, lines, matches.superseded);
  if (parsed.provisional && sources[0] === 0 && superseded.length === 0 && (await startsKnownLine(run, input, lines))) {
    writer.addValues(parsed, false);
    return input.tally.addKnown(1);
  }

  // A line that was pruned or forgotten while it was unfinished must not come back when it is finished.
  const [pruned, forgotten] = CAUSES.map((cause) =>
    superseded.filter(({ chunk }) => goneLines(db, chunk.id, cause).length > 0),
  );
  const gone: Record<Cause, number[]> = {
    pruned: pruned.map(({ line }) => line),
    forgotten: [
      ...forgotten.map(({ line }) => line),
      ...forgottenAmong(db, lines, (id) => matcher.hasRead(stored, position, id)),
    ],
  };
  for (const cause of CAUSES) gone[cause] = gone[cause].filter((line) => sources[line] === 0);
  const isNew = withoutSource(sources);
  for (const line of Object.values(gone).flat()) isNew[line] = 0;
  const isAllNew = !isNew.includes(0);

  writer.addValues(parsed, isAllNew);
  const readAgain = isAllNew ? [] : await handleRepeats(run, input, lines, sources);
  for (const { chunk } of superseded) {
    removeProvisional(db, chunk.id);
    stored.invalidate(chunk.id);
  }
  const { id, first } = appendToLog(run, input, {
    lines,
    sources,
    rowsFrom: (from) =>
      isAllNew && from === 0 ? parsed : pickRows(parsed, (line) => (isNew[line] ? from + line : -1)),
    hasRequests: parsed.hits.line.some((line) => isNew[line] === 1),
    replaced: superseded.flatMap(({ chunk, line }) => (line === 0 ? chunk : [])),
    isGrowing: run.following || isIdle,
  });
  for (const cause of CAUSES) addGoneLines(db, id, cause, rangesOf(gone[cause].map((line) => first + line)));
  for (const { chunk, line } of forgotten) extendForgottenLine(db, chunk.id, id, lines.hashFrom(chunk.seed, line));

  // A request that was stored while its line was unfinished has already been counted as new.
  for (const { chunk, line } of superseded) if (chunk.requests > 0) isNew[line] = 0;
  for (const line of readAgain) isNew[line] = 1;
  input.tally.addParsed(lines, isNew, position.line);
}
