import { LONGEST_CHUNK } from '../input/cursor.js';
import { LINE, linesOfChunk } from '../store/chunks/chunk-lines.js';
import { type Chunk, type Content, chunkById, growChunk, insertChunk, stopGrowing } from '../store/chunks/chunks.js';
import { lineHashes, lineSources } from '../store/chunks/line-arrays.js';
import { chunksFromLine, firstLineOfLog, nextLogId } from '../store/chunks/logs.js';
import { CHUNK_SPAN, type Rows } from '../store/columns/batch.js';
import { removeOutdatedRepeats } from '../store/removal/removal.js';
import type { ParsedLines } from './identity/parsed-lines.js';
import type { Progress, RunContext } from './run-context.js';

/*
 * Puts the next lines of an input at the end of its log. Those that arrive a few at a time are merged into its last
 * chunk, which grows until it is as large as any other. So following a log ends in the same store as importing it at
 * once, and no row ever changes its id.
 */

export interface Addition {
  readonly lines: ParsedLines;
  readonly sources: Float64Array;
  /** The rows to store, for lines that count from an index in their chunk. */
  rowsFrom(index: number): Rows;
  readonly hasRequests: boolean;
  /** The unfinished forms that the first line had. */
  readonly replaced: readonly Chunk[];
  /** Whether the input is expected to bring more lines later. */
  readonly isGrowing: boolean;
}

function contentOf({ lines, sources }: Addition): Content {
  const { bytes, digest, hashes, fingerprints } = lines.parsed;
  return { ...lines.span, length: bytes.length, digest, hashes, fingerprints, sources, state: lines.storedState };
}

/** The provisional chunk in which readers that follow the database have met the line's request already. */
function arrivedIn(replaced: readonly Chunk[]): number | null {
  for (const { id, replaces, growing, requests } of replaced)
    if (replaces !== null || (requests > 0 && !growing)) return replaces ?? id;
  return null;
}

function chunkToGrow(
  { session: { db }, options }: RunContext,
  input: Progress,
  { lines, replaced }: Addition,
): Chunk | undefined {
  const chunk = chunkById(db, input.position.chunkId ?? 0);
  if (!chunk?.growing || chunk.input_id !== input.inputId || chunk.options !== options) return undefined;
  const { provisional, bytes } = lines.parsed;
  const fits = !provisional && chunk.length + bytes.length <= LONGEST_CHUNK && arrivedIn(replaced) === null;
  return fits && lineHashes(db, chunk.id).length > 0 ? chunk : undefined;
}

/**
 * An input that started as a stored log did, and then went its own way, is a log of its own. Once it has a request,
 * it gets that start as repeats, since they may yet prove to be its own requests too.
 */
function repeatStart({ session: { db }, stored }: RunContext, input: Progress, logId: number): void {
  const { matcher } = input;
  if (matcher.isStartInLog) return;
  matcher.isStartInLog = true;
  const firstLine = firstLineOfLog(db, logId);
  const start = firstLine > 1 ? [...matcher.passed].flatMap((id) => chunkById(db, id) ?? []) : [];
  const end = start.findIndex(({ first_line, lines }) => first_line + lines === firstLine);
  for (const chunk of start.slice(0, end + 1)) {
    const { id } = chunk;
    const { kinds, fingerprints } = linesOfChunk(db, chunk);
    const own = (index: number): number => (kinds[index] === LINE.other ? 0 : id * CHUNK_SPAN + index);
    const sources = lineSources(db, chunk).map((source, index) => (source > 0 ? source : own(index)));
    const hashes = lineHashes(db, id);
    const repeat = insertChunk(db, {
      ...chunk,
      log_id: logId,
      input_id: input.recordedId(),
      growing: 0,
      replaces: null,
      hashes,
      fingerprints,
      sources,
    });
    input.added.unshift(repeat);
    stored.noteChange(repeat);
  }
}

/** Returns the chunk that the lines went into, and the index of the first of them. */
export function extendLog(run: RunContext, input: Progress, addition: Addition): { id: number; first: number } {
  const { session, label, writer, stored } = run;
  const { db } = session;
  const { position } = input;
  const { parsed, count } = addition.lines;
  const content = contentOf(addition);
  const lastLog = addition.replaced[0]?.log_id ?? position.logId;
  const continues = lastLog !== undefined && chunksFromLine(db, lastLog, position.line).length === 0;
  const growing = continues && lastLog === position.logId ? chunkToGrow(run, input, addition) : undefined;
  const logId = continues ? lastLog : nextLogId(db);
  const first = growing?.lines ?? 0;
  const id =
    growing?.id ??
    insertChunk(db, {
      ...content,
      label,
      log_id: logId,
      input_id: input.recordedId(),
      first_line: position.line,
      seed: position.hash,
      provisional: Number(parsed.provisional),
      growing: Number(addition.isGrowing),
      replaces: arrivedIn(addition.replaced),
      read_as: run.readAs,
      options: run.options,
    });
  if (growing) {
    growChunk(db, growing, content);
    writer.append(id, addition.rowsFrom(first));
  } else {
    writer.write(id, addition.rowsFrom(0));
    if (continues && !parsed.provisional) stopGrowing(db, position.chunkId ?? 0);
  }
  if (!continues) {
    input.matcher.isStartInLog = false;
    for (const outdated of removeOutdatedRepeats(db, label, input.file, input.matcher.passed))
      stored.noteChange(outdated);
  }
  if (addition.hasRequests) repeatStart(run, input, logId);
  if (input.added.at(-1) !== id) input.added.push(id);
  stored.noteChange(id, first);
  if (!parsed.provisional)
    input.position = {
      chunkId: id,
      logId,
      line: position.line + count,
      hash: parsed.hashes[count - 1],
      state: JSON.parse(content.state),
    };
  return { id, first };
}
