import { beginReading, type Database, fileBytes, forgetStatements } from '../sqlite/database.js';
import { copyingMs, isWriterAsking } from './giving-way.js';
import { isPrivate, knownAs, withCopy } from './private-copy.js';
import { closeReader } from './reader.js';

const LOOK_MS = 100;

/** Told when the snapshot has moved. Other processes can open the copy by this path until the call has ended. */
type OnMove = (copy: string) => void | Promise<void>;

/**
 * A read transaction that may last any time. When a writer asks, it moves to a private copy of just what it sees, and
 * lets go of the database. It looks for such a request while the process is idle, and when `giveWayIfAsked` is called.
 */
export class Snapshot {
  /** Stands for the connection, before a move and after. Its statements and functions do not outlast a move. */
  readonly db: Database;
  #connection: Database;
  readonly #onMove: OnMove;
  readonly #copyingMs: number;
  readonly #timer: NodeJS.Timeout | undefined;
  readonly #readings = new Set<Iterator<unknown>>();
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
      // A reader that ends sooner than a copy would be made is better left to end.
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

  /** What `start` yields. After a move it is started again, and what was already given is skipped. */
  async *resuming<Item>(start: () => Iterator<Item>): AsyncGenerator<Item> {
    let reading: Iterator<Item> | undefined;
    try {
      for (let given = 0; ; given++) {
        await this.giveWayIfAsked();
        if (!reading || !this.#readings.has(reading)) {
          reading = start();
          this.#readings.add(reading);
          for (let skipped = 0; skipped < given; skipped++) reading.next();
        }
        const { done, value } = reading.next();
        if (done) return;
        yield value;
      }
    } finally {
      if (reading && this.#readings.delete(reading)) reading.return?.();
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#moved ??= Promise.resolve();
    await this.#moved;
    this.#letGo();
  }

  #letGo(): void {
    for (const reading of this.#readings) reading.return?.();
    this.#readings.clear();
    closeReader(this.#connection);
  }
}
