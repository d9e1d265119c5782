import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { FIXTURES } from '../../support/workspace.js';

/*
 * What releases 1.0.0 and 1.1.0 wrote: dumps of their ClickHouse tables, and the local databases that filled those.
 * Each dump has one layout, so the table's engine is exchanged to get the others.
 */

const fixture = (path) => {
  const bytes = readFileSync(join(FIXTURES, path));
  return path.endsWith('.gz') ? gunzipSync(bytes) : bytes;
};

export const RELEASES = {
  '1.0': {
    dump: 'release-1/clickhouse.sql',
    db: 'release-1/logsieve.db',
    requests: 7,
    // The database was saved before its push.
    recordPush: (url, origin) => `INSERT INTO pushes SELECT '${url}', id, revision, withdrawals FROM chunks;
      INSERT INTO settings VALUES ('origin', '${origin}')`,
  },
  1.1: {
    dump: 'release-2/pushed/clickhouse.sql.gz',
    db: 'release-2/pushed/logsieve.db.gz',
    requests: 30,
    recordPush: (url) => `UPDATE pushes SET destination = '${url}'`,
  },
};

const KEYS = 'PARTITION BY toYYYYMM(day) ORDER BY (time_ms, id)';

function readDump(release, database) {
  const statements = String(fixture(RELEASES[release].dump)).replaceAll('logsieve', database).trim().split('\n\n');
  return {
    columns: /\(.*\)(?= ENGINE)/.exec(statements[1])[0],
    views: statements.filter((sql) => sql.startsWith('CREATE VIEW')),
    insert: statements.at(-1),
  };
}

/** The rows of a release's dump. */
export function rowsOf(release) {
  return readDump(release, 'logsieve').insert.split('\n').slice(1).map(JSON.parse);
}

/** Fills `servers` as the release did. With a cluster, each server holds a shard, and `fronts` have the Distributed table. */
export async function oldTables(release, servers, database, { cluster, replicated, fronts = servers } = {}) {
  const { columns, views, insert } = readDump(release, database);
  const storing = replicated
    ? `ReplicatedReplacingMergeTree('/clickhouse/logsieve/${cluster}/${database}/{shard}', '{replica}', version) ${KEYS}`
    : `ReplacingMergeTree(version) ${KEYS}`;
  const front = cluster ? `Distributed('${cluster}', '${database}', 'request_rows_local', id)` : storing;
  for (const server of servers) {
    await server.ask(`CREATE DATABASE ${database}`);
    if (cluster) await server.ask(`CREATE TABLE ${database}.request_rows_local ${columns} ENGINE = ${storing}`);
  }
  for (const server of fronts)
    for (const sql of [`CREATE TABLE ${database}.request_rows ${columns} ENGINE = ${front}`, ...views])
      await server.ask(sql);
  await servers[0].ask(insert);
}

/** Writes the release's local database to `path`, as it was after its push to `url`. */
export function oldDatabase(release, path, url) {
  const { db, recordPush } = RELEASES[release];
  writeFileSync(path, fixture(db));
  new Sqlite(path).exec(recordPush(url, rowsOf(release)[0].origin)).close();
}

/**
 * Restores a database and its server with changes that were not pushed yet. Each release imported access.log, with the
 * paths /kept/0 to /kept/19, and undone.log, and pushed them. Then it pruned the first 10 requests and undid the second
 * log. 1.1.0 also forgot the client of 12 and 13 and pushed before that, and forgot the client of 15 and 16 after it.
 */
export async function withdrawing(release, space, server, database) {
  const folder = `${RELEASES[release].db.split('/')[0]}/withdrawing`;
  cpSync(join(FIXTURES, folder), space.dir, { recursive: true });
  writeFileSync(space.db, fixture(`${folder}/logsieve.db.gz`));
  const db = new Sqlite(space.db);
  for (const table of release === '1.0' ? ['pushes'] : ['pushes', 'erasures'])
    db.prepare(`UPDATE ${table} SET destination = ?`).run(`${server.url}/${database}`);
  db.close();
  const dump = String(fixture(`${folder}/clickhouse.sql.gz`)).replaceAll('logsieve', database);
  for (const sql of dump.trim().split('\n\n')) await server.ask(sql);
}
