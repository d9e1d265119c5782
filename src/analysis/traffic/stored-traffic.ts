import { notesOfPaths, PathNotes } from '../../parse/path-notes.js';
import { type Database, scalar } from '../../store/sqlite/database.js';
import { ChunkCache } from './chunk-columns.js';

const VALUES_AT_ONCE = 4096;

/** What the site rules and the audience both read, so that one renewal reads it once. */
export class StoredTraffic {
  readonly db: Database;
  readonly chunks: ChunkCache;
  readonly paths: PathNotes;

  /** `paths` may hold the notes that an import has made. This object adds to it. */
  constructor(db: Database, paths = new PathNotes()) {
    this.db = db;
    this.chunks = new ChunkCache(db);
    this.paths = paths;
  }

  /**
   * Reads an SQL expression from some rows of a table, and hands the values over a group at a time. Fetching one JSON
   * text is far faster than fetching many rows.
   */
  read<Value>(
    table: string,
    expression: string,
    ids: readonly number[],
    take: (values: readonly Value[], ids: readonly number[]) => void,
  ): void {
    const sql = `SELECT json_group_array(${expression})
      FROM json_each(?) AS wanted LEFT JOIN ${table} AS v ON v.id = wanted.value`;
    for (let at = 0; at < ids.length; at += VALUES_AT_ONCE) {
      const some = ids.slice(at, at + VALUES_AT_ONCE);
      take(JSON.parse(scalar(this.db, sql, JSON.stringify(some))), some);
    }
  }

  /** Makes the notes of those paths that have none. Each id must be given once. */
  notePaths(ids: readonly number[]): void {
    const unknown = ids.filter((id) => id !== 0 && !this.paths.has(id));
    // As from the parser, a path that needs decoding comes as a list.
    const row = "CASE WHEN text IS NULL THEN coalesce(raw, '') ELSE json_array(raw) END";
    this.read<string | [string]>('paths', row, unknown, (rows, some) => this.paths.add(some, notesOfPaths(rows)));
  }
}
