import { LONGEST_CHUNK } from '../input/cursor.js';
import { someChildren } from '../store/chunks/chunk-tree.js';
import { type Chunk, chunkById, growChunk, insertChunk } from '../store/chunks/chunks.js';
import { addGoneLines, type Cause, extendForgottenLine, goneLines, rangesOf } from '../store/chunks/gone-lines.js';
import { lineHashes } from '../store/columns/columns.js';
import { removeProvisional } from '../store/removal/removal.js';
import type { ParsedChunk } from './encode/parsed-chunk.js';
import { extendChecksum } from './identity/extend-checksum.js';
import type { Position } from './identity/position.js';
import { twinOf } from './identity/twins.js';
import type { RunContext } from './run-context.js';

/*
 * Stores lines that no chunk has. Those that arrive a few at a time are merged into the input's last chunk, which
 * grows until it is as large as any other. So following a log ends in the same store as importing it at once, and no
 * row ever changes its id.
 */

const CAUSES: readonly Cause[] = ['pruned', 'forgotten'];

/** The chunk that some lines will be merged into, and the checksum that it will then have. */
export interface Growth {
  readonly chunk: Chunk;
  readonly digest: Buffer;
}

/** `replaced` are the unfinished forms of the first of the lines. */
export function growthFor(
  { session: { db }, label, options }: RunContext,
  { position, inputId, replaced }: Pick<Placement, 'position' | 'replaced'> & { inputId: number | undefined },
  bytes: Buffer,
): Growth | undefined {
  const chunk = inputId === undefined ? undefined : chunkById(db, position.chunkId);
  if (!chunk?.growing || chunk.input_id !== inputId || chunk.options !== options) return undefined;
  if (bytes.at(-1) !== 0x0a || chunk.length + bytes.length > LONGEST_CHUNK) return undefined;
  if (lineHashes(db, chunk.id).length < chunk.lines) return undefined;
  const children = someChildren(db, { parentId: chunk.id, label }, replaced.length + 1);
  return children.length > replaced.length || arrivedIn(replaced) !== null
    ? undefined
    : { chunk, digest: extendChecksum(chunk.digest, chunk.length, bytes) };
}

/** The provisional chunk in which readers that follow the database have met the line's request already. */
function arrivedIn(replaced: readonly Chunk[]): number | null {
  for (const { id, replaces, growing, requests } of replaced)
    if (replaces !== null || (requests > 0 && !growing)) return replaces ?? id;
  return null;
}

/** An unfinished line that is gone must not come back when it is finished. */
export function whyGone({ session }: RunContext, replaced: readonly Chunk[]): Cause[] {
  return CAUSES.filter((cause) => replaced.some(({ id }) => goneLines(session.db, id, cause).length > 0));
}

export interface Placement {
  readonly position: Position;
  readonly inputId: number;
  readonly replaced: readonly Chunk[];
  readonly growth: Growth | undefined;
  /** Whether other chunks may follow the same parent. */
  readonly isBranch: boolean;
  /** Whether the input is expected to bring more lines later. */
  readonly growing: boolean;
}

function insert(run: RunContext, parsed: ParsedChunk, placement: Placement): number {
  const { session, label, readAs, options } = run;
  const { position, inputId, replaced, isBranch, growing } = placement;
  const { length, digest, hashes, provisional } = parsed;
  const parentId = position.chunkId;
  const { twin, shared } = isBranch ? twinOf(session.db, { parentId, label }, hashes) : { twin: 0, shared: 0 };
  const id = insertChunk(session.db, {
    parentId,
    label,
    inputId,
    firstLine: position.line,
    length,
    digest,
    hashes,
    provisional,
    growing,
    replaces: arrivedIn(replaced),
    readAs,
    options,
    state: JSON.stringify(parsed.state),
    twin,
    shared,
  });
  run.writer.write(id, parsed);
  return id;
}

function merge({ session, writer }: RunContext, parsed: ParsedChunk, { chunk, digest }: Growth): number {
  growChunk(session.db, chunk, {
    length: parsed.length,
    digest,
    hashes: parsed.hashes,
    state: JSON.stringify(parsed.state),
  });
  writer.append(chunk.id, parsed, chunk.lines);
  return chunk.id;
}

/** Returns the id of the chunk that the lines went into. */
export function storeNewLines(run: RunContext, parsed: ParsedChunk, placement: Placement): number {
  const { db } = run.session;
  const { replaced, growth } = placement;
  const causes = whyGone(run, replaced);
  for (const { id } of replaced) removeProvisional(db, id);
  const id = growth ? merge(run, parsed, growth) : insert(run, parsed, placement);
  const first = growth?.chunk.lines ?? 0;
  for (const cause of causes) addGoneLines(db, id, cause, [[first, first]]);
  if (causes.includes('forgotten'))
    for (const unfinished of replaced) extendForgottenLine(db, unfinished.id, id, parsed.hashes[0]);
  addGoneLines(db, id, 'forgotten', rangesOf(parsed.forgotten.map((index) => first + index)));
  return id;
}
