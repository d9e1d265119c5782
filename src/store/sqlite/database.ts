import { accessSync, constants, existsSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { errorCode, errorMessage, fileProblem, LogsieveError } from '../../errors.js';
import { explainBindingError } from './binding.js';
import { databaseFiles } from './files.js';
import { fullDiskProblem } from './full-disk.js';
import { describeHolders } from './lock-holders.js';

export type Database = Sqlite.Database;
export type Statement = Sqlite.Statement<unknown[]>;

/** How long SQLite itself waits for a lock. It cannot tell the user meanwhile, so waiting.ts handles longer waits. */
export const BUSY_TIMEOUT_MS = 10_000;

export function connect(path: string | Buffer, options: Sqlite.Options = {}): Database {
  try {
    return new Sqlite(path, { timeout: BUSY_TIMEOUT_MS, ...options });
  } catch (error) {
    throw explainBindingError(error);
  }
}

/** Runs an attempt with no busy timeout. SQLite's own waiting would block the whole process without a message. */
export function atOnce<Result>(db: Database, attempt: (db: Database) => Result): Result {
  db.pragma('busy_timeout = 0');
  try {
    return attempt(db);
  } finally {
    db.pragma(`busy_timeout = ${BUSY_TIMEOUT_MS}`);
  }
}

/**
 * Starts a read transaction and takes its snapshot, unless one is open. `BEGIN` alone takes no snapshot until the first
 * read.
 */
export function beginReading(db: Database): void {
  if (!db.inTransaction) db.exec('BEGIN; SELECT 1 FROM sqlite_schema');
}

export function requireDatabase(path: string): void {
  if (!existsSync(path) || statSync(path).size === 0) {
    throw new LogsieveError(
      `There is no database at ${path}. Create one with "logsieve import FILE...", or name another with --db.`,
    );
  }
  try {
    accessSync(path, constants.R_OK);
  } catch (error) {
    throw new LogsieveError(`Cannot read the database ${path}: ${fileProblem(error)}`);
  }
}

/** The stored bytes differ from those that were written. */
export class DamageError extends LogsieveError {
  constructor(path: string, options?: ErrorOptions) {
    super(
      `Cannot use the database ${path}: it is damaged. "logsieve verify" shows where, and whether it can be repaired.`,
      options,
    );
  }
}

export function isDamage(error: unknown): boolean {
  return error instanceof DamageError || errorCode(error).startsWith('SQLITE_CORRUPT');
}

const PROBLEMS: readonly (readonly [code: RegExp, problem: string])[] = [
  [
    /^SQLITE_IOERR/,
    'the disk failed or is full. Free some space and run the command again; nothing is lost or doubled.',
  ],
  [/^SQLITE_NOTADB/, 'it is not a logsieve database, and was left as it is. Name another with --db.'],
  [
    /^SQLITE_(?:READONLY|CANTOPEN|PERM)/,
    'it cannot be opened for this. Check that it is a file, and that you may write to it and its directory.',
  ],
  [/^SQLITE_(?:BUSY|LOCKED)/, 'HOLDER keeps it locked. Let that finish or stop it, and try again.'],
];

/** Turns an error of SQLite into a message with a next step. Other errors pass through. */
export function explainDatabaseError(error: unknown, path: string): unknown {
  const [code, options] = [errorCode(error), { cause: errorMessage(error) }];
  if (code.startsWith('SQLITE_CORRUPT')) return new DamageError(path, options);
  if (code === 'SQLITE_FULL') {
    const advice = 'Then run the command again; nothing is lost or doubled.';
    return new LogsieveError(`Cannot use the database ${path}: ${fullDiskProblem(path)} ${advice}`, options);
  }
  const problem = PROBLEMS.find(([pattern]) => pattern.test(code))?.[1].replace('HOLDER', () =>
    describeHolders(databaseFiles(path)),
  );
  return problem ? new LogsieveError(`Cannot use the database ${path}: ${problem}`, options) : error;
}

const statements = new WeakMap<Database, Map<string, Statement>>();

/** A statement that is prepared once per connection. */
export function prepared(db: Database, sql: string): Statement {
  const known = statements.get(db)?.get(sql);
  if (known) return known;
  const statement = db.prepare(sql);
  statements.set(db, (statements.get(db) ?? new Map<string, Statement>()).set(sql, statement));
  return statement;
}

/** Drops the cached statements of a `db` that now stands for another connection. */
export function forgetStatements(db: Database): void {
  statements.delete(db);
}

export function run(db: Database, sql: string, ...parameters: unknown[]): Sqlite.RunResult {
  return prepared(db, sql).run(...parameters);
}

export function all<Row>(db: Database, sql: string, ...parameters: unknown[]): Row[] {
  return prepared(db, sql).all(...parameters) as Row[];
}

export function first<Row>(db: Database, sql: string, ...parameters: unknown[]): Row | undefined {
  return prepared(db, sql).get(...parameters) as Row | undefined;
}

/** The first column of every row. */
export function column<Value>(db: Database, sql: string, ...parameters: unknown[]): Value[] {
  return prepared(db, sql)
    .pluck()
    .all(...parameters) as Value[];
}

/** The first column of the first row. */
export function scalar<Value>(db: Database, sql: string, ...parameters: unknown[]): Value {
  return prepared(db, sql)
    .pluck()
    .get(...parameters) as Value;
}

/** The size of the database as this connection sees it. */
export function fileBytes(db: Database): number {
  return scalar(db, 'SELECT page_count * page_size FROM pragma_page_count, pragma_page_size');
}

/** The bytes of a BLOB, at an offset that typed arrays accept. */
export function alignedBytes(blob: Buffer): ArrayBuffer {
  return (blob.byteLength === blob.buffer.byteLength ? blob : new Uint8Array(blob)).buffer as ArrayBuffer;
}
