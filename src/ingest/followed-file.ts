import { closeSync, fstatSync, openSync, read, readSync, type Stats } from 'node:fs';
import { promisify } from 'node:util';
import { fileProblem } from '../errors.js';
import { LONGEST_CHUNK } from '../input/cursor.js';
import { isCompressed } from '../input/decompress.js';
import type { Bytes } from '../input/peek.js';
import { READ_SIZE, readSource, type Source } from '../input/sources.js';
import { hasWideMark } from '../input/transcode.js';
import { chunkById, stopGrowingInputs } from '../store/chunks/chunks.js';
import type { Database } from '../store/sqlite/database.js';
import { after } from './identity/position.js';
import type { Resumption } from './input-import.js';
import type { Input, Opened } from './read-input.js';

const LANDMARK_BYTES = 512;
const MAGIC_BYTES = 8;

const readInto = promisify(read);

/** The offset after the last finished line, and the bytes before it, which show whether the file was rewritten. */
interface Place {
  offset: number;
  landmark: Buffer;
}

/** Some bytes that a file had. They show whether it has been truncated since, and which file is its copy. */
export interface Sample {
  readonly bytes: Buffer;
  /** The offset after them. */
  readonly end: number;
  /** The file's time of change when it was first seen with this content. No copy of that can be older. */
  readonly writtenMs: number;
}

/** Tells one file from another while both exist. */
export function fileKey({ dev, ino }: Stats): string {
  return `${dev}:${ino}`;
}

/**
 * A file that is being followed. It is held open, so that its last lines are read even after it is renamed or deleted.
 * Identity is still by content; the bookmark only saves reading known bytes again and again.
 */
export class FollowedFile {
  source: Source;
  /** When a path last named it or it last changed. */
  lastActive = Date.now();
  /** The time of its last change, as far as that has been seen. */
  modifiedMs = 0;
  /** The input under which its lines are being stored. */
  inputId: number | undefined;
  readonly #key: string;
  #descriptor: number | undefined;
  #seen = '';
  /** The last bytes that were read, or the first ones until then. */
  #sample: Sample | undefined;
  readonly #truncated: Sample[] = [];
  #bookmark:
    | (Place & { readonly chunkId: number; readonly line: number; readonly matcher: Resumption['matcher'] })
    | undefined;

  constructor(source: Source, stats: Stats) {
    this.source = source;
    this.#key = fileKey(stats);
  }

  get isOpen(): boolean {
    return this.#descriptor !== undefined;
  }

  get isDeleted(): boolean {
    return this.#descriptor !== undefined && fstatSync(this.#descriptor).nlink === 0;
  }

  /** `named` is how a path shows it now, if any still does. */
  hasChanged(named: Stats | undefined): boolean {
    const stats = named ?? (this.#descriptor === undefined ? undefined : fstatSync(this.#descriptor));
    if (!stats) return false;
    const [before, now] = [this.#seen, `${stats.size} ${stats.mtimeMs}`];
    if (named || now !== before) this.lastActive = Date.now();
    this.#seen = now;
    this.modifiedMs = stats.mtimeMs;
    this.source = { ...this.source, size: stats.size };
    return now !== before;
  }

  /** Opens it now, since it may be rotated while the follower waits for its turn to write. Says whether it could. */
  hold(): boolean {
    try {
      this.#inspect();
    } catch {
      // Reading it will fail in the same way, and report why.
      this.close();
    }
    return this.isOpen;
  }

  /** A sample of each content that it has lost since this was last called. */
  takeTruncated(): Sample[] {
    return this.#truncated.splice(0);
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  /** What is to be read of it in one pass. Unless `staysOpen`, it is closed again afterwards. */
  input(db: Database, staysOpen: boolean): Input {
    const unread = this.source.size - (this.#bookmark?.offset ?? 0);
    return {
      source: { ...this.source, size: unread < 0 ? this.source.size : unread },
      open: () => this.#open(db, staysOpen),
    };
  }

  /** Opens it if need be, and notices whether it was truncated. Its size cannot tell, since it may have grown again. */
  #inspect(): Stats {
    this.#descriptor ??= openSync(this.source.name, 'r');
    const stats = fstatSync(this.#descriptor);
    if (fileKey(stats) !== this.#key) throw new Error('it was renamed just as it was to be read');
    if (this.#sample && this.#has(this.#sample.bytes, this.#sample.end)) return stats;
    if (this.#sample) this.#truncated.push(this.#sample);
    const bytes = this.#readAt(0, Math.min(stats.size, LANDMARK_BYTES));
    this.#sample = bytes.length > 0 ? { bytes, end: bytes.length, writtenMs: stats.mtimeMs } : undefined;
    return stats;
  }

  #has(bytes: Buffer, end: number): boolean {
    return this.#readAt(end - bytes.length, bytes.length).equals(bytes);
  }

  #open(db: Database, staysOpen: boolean): Opened {
    let size: number;
    try {
      size = this.#inspect().size;
    } catch (error) {
      this.close();
      // So that it is tried again.
      this.#seen = '';
      return { bytes: readSource({ ...this.source, problem: fileProblem(error) }) };
    }
    const start = this.#readAt(0, MAGIC_BYTES);
    const canResume = !isCompressed(start) && !hasWideMark(start);
    const resume = this.#resumption(db);
    const place: Place = resume && this.#bookmark ? { ...this.#bookmark } : { offset: 0, landmark: Buffer.alloc(0) };
    if (!resume && this.inputId !== undefined) stopGrowingInputs(db, [this.inputId]);
    this.#bookmark = undefined;
    return {
      bytes: this.#read(place, size, staysOpen),
      resume,
      onEnd: ({ position, matcher, inputId }) => {
        this.inputId = inputId;
        if (canResume) this.#bookmark = { ...place, chunkId: position.chunkId ?? 0, line: position.line, matcher };
      },
    };
  }

  /** The bookmark holds unless the file was rewritten, or the lines before it were undone. */
  #resumption(db: Database): Resumption | undefined {
    const { inputId } = this;
    if (!this.#bookmark) return undefined;
    const { chunkId, line, offset, landmark, matcher } = this.#bookmark;
    if (offset === 0) return { inputId };
    const chunk = chunkById(db, chunkId);
    if (!chunk || chunk.first_line + chunk.lines !== line) return undefined;
    if (!this.#has(landmark, offset)) return undefined;
    const position = after(chunk);
    const back = Math.min(offset, 2 * LONGEST_CHUNK);
    return { position, matcher, inputId, earlier: position.state.unfinished && this.#readAt(offset - back, back) };
  }

  #readAt(offset: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(this.#descriptor as number, buffer, 0, length, offset));
  }

  /** Moves `place` along. It stops at `size`, so that one busy log cannot hold up the others. */
  async *#read(place: Place, size: number, staysOpen: boolean): Bytes {
    const buffer = Buffer.allocUnsafe(Math.min(READ_SIZE, Math.max(0, size - place.offset)));
    try {
      for (let { offset, landmark: behind } = place; offset < size; ) {
        const { bytesRead } = await readInto(this.#descriptor as number, buffer, 0, buffer.length, offset);
        // After a truncation, what is at this offset does not continue the lines before it.
        if (bytesRead === 0 || !this.#sample || !this.#has(this.#sample.bytes, this.#sample.end)) return;
        const before = (end: number): Buffer =>
          Buffer.concat([behind, buffer.subarray(Math.max(0, end - LANDMARK_BYTES), end)]).subarray(-LANDMARK_BYTES);
        const finished = buffer.lastIndexOf(0x0a, bytesRead - 1) + 1;
        if (finished > 0) Object.assign(place, { offset: offset + finished, landmark: before(finished) });
        behind = before(bytesRead);
        offset += bytesRead;
        this.#sample = { ...this.#sample, bytes: behind, end: offset };
        yield buffer.subarray(0, bytesRead);
      }
    } finally {
      if (!staysOpen) this.close();
    }
  }
}
