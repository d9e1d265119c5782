import { readdirSync, readFileSync } from 'node:fs';
import { LogsieveError } from '../../errors.js';
import { packageFile } from '../../package-files.js';
import { connect, type Database, prepared } from '../sqlite/database.js';
import { describeHolders } from '../sqlite/lock-holders.js';
import { unlessBusy, type WaitOptions, waitFor } from '../sqlite/waiting.js';
import { MIGRATION_CODE } from './migration-code.js';

/** "LSIV", in the header of every logsieve database. */
export const APPLICATION_ID = 0x4c53_4956;

/**
 * A disk loses data in blocks of 4 KiB. With pages of that size, every lost block includes a page header, so SQLite
 * notices it.
 */
export const PAGE_SIZE = 4096;

const MIGRATIONS = readdirSync(packageFile('migrations'))
  .filter((name) => name.endsWith('.sql'))
  .sort();

/** The number of migrations applied: 0 for an empty database. A foreign or newer one is refused, untouched. */
export function schemaVersion(db: Database): number {
  // One statement reads all three, so that another process cannot create the database between them.
  const sql = 'SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version';
  const [application, version, objects] = prepared(db, sql).raw().get() as number[];
  if (application === 0 && version === 0 && objects === 0) return 0;
  if (application !== APPLICATION_ID) {
    throw new LogsieveError(`${db.name} is not a logsieve database, and was left as it is. Name another with --db.`);
  }
  if (version > MIGRATIONS.length) {
    throw new LogsieveError(
      `${db.name} was written by a newer logsieve, and was left as it is. Upgrade logsieve to use it.`,
    );
  }
  return version;
}

/**
 * Throws for a foreign or newer database, before any file is created beside it. Each attempt opens and closes its own
 * connection, because an open one would obstruct another writer.
 */
export function refuseForeign(path: string, options: WaitOptions): Promise<void> {
  const check = (): boolean => {
    const db = connect(path, { fileMustExist: true, timeout: 0 });
    try {
      return unlessBusy(() => schemaVersion(db));
    } finally {
      db.close();
    }
  };
  return waitFor(check, path, () => describeHolders([path]), options);
}

export function isCurrent(version: number): boolean {
  return version === MIGRATIONS.length;
}

/**
 * Applies the missing migrations in one transaction, so that a kill leaves the database as its own release wrote it.
 */
export function migrate(db: Database): void {
  const applied = schemaVersion(db);
  if (applied === 0) db.pragma(`page_size = ${PAGE_SIZE}`);
  db.transaction(() => {
    for (const name of MIGRATIONS.slice(applied)) {
      db.exec(readFileSync(packageFile(`migrations/${name}`), 'utf8'));
      for (const step of MIGRATION_CODE[name] ?? []) step(db);
    }
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.pragma(`user_version = ${MIGRATIONS.length}`);
  }).immediate();
}
