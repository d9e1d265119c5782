import { beginReading, type Database, fileBytes, forgetStatements } from '../sqlite/database.js';
import { copyingMs, isWriterAsking } from './giving-way.js';
import { isPrivate, knownAs, withCopy } from './private-copy.js';
import { closeReader } from './reader.js';

const LOOK_MS = 100;

/** Called when the snapshot has moved to a copy. Other processes can open the copy by this path until the call ends. */
type OnMove = (copy: string) => void | Promise<void>;

/**
 * A read transaction that can last any time without blocking writers. When a writer asks, it moves to a private copy of
 * its snapshot and closes the database. It checks for such a request while the process is idle, and in
 * `giveWayIfAsked`.
 */
export class Snapshot {
  /**
   * A proxy for the current connection, which stays valid across a move. Prepared statements and SQL functions do not.
   */
  readonly db: Database;
  #connection: Database;
  readonly #onMove: OnMove;
  readonly #copyingMs: number;
  readonly #timer: NodeJS.Timeout | undefined;
  readonly #iterators = new Set<Iterator<unknown>>();
  #lookedAt = performance.now();
  #dueAt = Infinity;
  #moved: Promise<void> | undefined;

  /** It takes over a connection from `openReader`, or one to a database that nobody else can reach. */
  constructor(connection: Database, onMove: OnMove = () => {}) {
    beginReading(connection);
    this.#connection = connection;
    this.#onMove = onMove;
    this.#copyingMs = copyingMs(fileBytes(connection));
    this.db = knownAs(connection.name, connection);
    if (isPrivate(connection)) this.#moved = Promise.resolve();
    else this.#timer = setInterval(() => void this.giveWayIfAsked(), LOOK_MS).unref();
  }

  async giveWayIfAsked(): Promise<void> {
    const now = performance.now();
    if (!this.#moved && this.#dueAt === Infinity && now - this.#lookedAt >= LOOK_MS / 2) {
      this.#lookedAt = now;
      // Wait as long as a copy would take. A reader that ends within that time needs no copy.
      if (isWriterAsking(this.db.name)) this.#dueAt = now + this.#copyingMs;
    }
    await (now >= this.#dueAt ? this.move() : this.#moved);
  }

  /** If no copy can be made, the snapshot stays where it is, and writers wait for it as for any other program. */
  move(): Promise<void> {
    clearInterval(this.#timer);
    this.#moved ??= withCopy(this.#connection, (copy, path) => {
      this.#letGo();
      this.#connection = copy.exec('BEGIN');
      forgetStatements(Object.setPrototypeOf(this.db, copy));
      return this.#onMove(path);
    }).catch(() => {});
    return this.#moved;
  }

  /**
   * Yields the items of the iterator that `start` returns. After a move it calls `start` again, and skips the items
   * already yielded.
   */
  async *resuming<Item>(start: () => Iterator<Item>): AsyncGenerator<Item> {
    let iterator: Iterator<Item> | undefined;
    try {
      for (let given = 0; ; given++) {
        await this.giveWayIfAsked();
        if (!iterator || !this.#iterators.has(iterator)) {
          iterator = start();
          this.#iterators.add(iterator);
          for (let skipped = 0; skipped < given; skipped++) iterator.next();
        }
        const { done, value } = iterator.next();
        if (done) return;
        yield value;
      }
    } finally {
      if (iterator && this.#iterators.delete(iterator)) iterator.return?.();
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#moved ??= Promise.resolve();
    await this.#moved;
    this.#letGo();
  }

  #letGo(): void {
    for (const iterator of this.#iterators) iterator.return?.();
    this.#iterators.clear();
    closeReader(this.#connection);
  }
}
