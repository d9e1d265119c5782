import { LONGEST_CHUNK } from '../../input/cursor.js';
import { LINE, linesOfChunk } from '../../store/chunks/chunk-lines.js';
import { type Chunk, type Content, chunkById, growChunk, insertChunk, stopGrowing } from '../../store/chunks/chunks.js';
import { lineHashes, lineSources } from '../../store/chunks/line-arrays.js';
import { chunksFromLine, firstLineOfLog, nextLogId } from '../../store/chunks/logs.js';
import type { Rows } from '../../store/columns/batch.js';
import { CHUNK_SPAN } from '../../store/columns/line-ids.js';
import { removeOutdatedRepeats } from '../../store/removal/removal.js';
import type { ParsedLines } from '../identity/parsed-lines.js';
import type { InputState, RunContext } from './context.js';

/*
 * Appends the next lines of an input to its log. Lines that arrive a few at a time are merged into the log's last chunk
 * until that is full. So following a log gives the same chunks as importing it at once, and no row changes its id.
 */

interface Addition {
  readonly lines: ParsedLines;
  readonly sources: Float64Array;
  /** The rows to store, if the first line gets this index in its chunk. */
  rowsFrom(index: number): Rows;
  readonly hasRequests: boolean;
  /** The provisional chunks that held a start of the first line. */
  readonly replaced: readonly Chunk[];
  /** Whether the input is expected to bring more lines later. */
  readonly isGrowing: boolean;
}

function contentOf({ lines, sources }: Addition): Content {
  const { bytes, digest, hashes, fingerprints } = lines.parsed;
  return { ...lines.span, length: bytes.length, digest, hashes, fingerprints, sources, state: lines.storedState };
}

/**
 * The id of the provisional chunk in which live readers have already seen the line's request, so that they skip it now.
 */
function firstSeenIn(replaced: readonly Chunk[]): number | null {
  for (const { id, replaces, growing, requests } of replaced)
    if (replaces !== null || (requests > 0 && !growing)) return replaces ?? id;
  return null;
}

/** The input's last chunk, if the lines can be merged into it. */
function chunkToGrow(
  { session: { db }, options }: RunContext,
  input: InputState,
  { lines, replaced }: Addition,
): Chunk | undefined {
  const chunk = chunkById(db, input.position.chunkId ?? 0);
  if (!chunk?.growing || chunk.input_id !== input.inputId || chunk.options !== options) return undefined;
  const { provisional, bytes } = lines.parsed;
  const fits = !provisional && chunk.length + bytes.length <= LONGEST_CHUNK && firstSeenIn(replaced) === null;
  return fits && lineHashes(db, chunk.id).length > 0 ? chunk : undefined;
}

/**
 * An input that starts like a stored log and then diverges becomes a new log. Once it has a new request, the chunks
 * that it skipped are added to it as repeats. compare/ may later find that those are separate requests too.
 */
function addSkippedStart({ session: { db }, stored }: RunContext, input: InputState, logId: number): void {
  const { matcher } = input;
  if (matcher.isStartInLog) return;
  matcher.isStartInLog = true;
  const firstLine = firstLineOfLog(db, logId);
  const start = firstLine > 1 ? [...matcher.skippedChunks].flatMap((id) => chunkById(db, id) ?? []) : [];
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
      input_id: input.ensureInputId(),
      growing: 0,
      replaces: null,
      hashes,
      fingerprints,
      sources,
    });
    input.addedChunks.unshift(repeat);
    stored.invalidate(repeat);
  }
}

/** Returns the id of the chunk that the lines went into, and the index of the first line in that chunk. */
export function appendToLog(run: RunContext, input: InputState, addition: Addition): { id: number; first: number } {
  const { session, label, writer, stored } = run;
  const { db } = session;
  const { position } = input;
  const { parsed, count } = addition.lines;
  const content = contentOf(addition);
  // The lines continue the log that the input has matched so far, unless that log already has other lines from here on.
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
      input_id: input.ensureInputId(),
      first_line: position.line,
      seed: position.hash,
      provisional: Number(parsed.provisional),
      growing: Number(addition.isGrowing),
      replaces: firstSeenIn(addition.replaced),
      read_as: run.logFormat,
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
    for (const outdated of removeOutdatedRepeats(db, label, input.file, input.matcher.skippedChunks))
      stored.invalidate(outdated);
  }
  if (addition.hasRequests) addSkippedStart(run, input, logId);
  if (input.addedChunks.at(-1) !== id) input.addedChunks.push(id);
  stored.invalidate(id, first);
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
