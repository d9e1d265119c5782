import { DICTIONARIES, DICTIONARY_NAMES } from '../columns/dictionaries.js';

/* What must hold between the tables. The SQL of each invariant counts the rows that break it. */

export interface Invariant {
  readonly part: 'chunks' | 'requests' | 'findings';
  /** What is counted, and what is wrong with it. */
  readonly noun: string;
  readonly fault: string;
  readonly sql: string;
  /** Whether `repair` restores the invariant. */
  readonly repairable?: true;
}

/** Returns SQL that counts the rows of `hits` or `rejects` whose id is in no chunk. */
function strayLines(table: string): string {
  return `SELECT (SELECT count(*) FROM ${table}) - (
    SELECT count(*) FROM chunks c CROSS JOIN ${table} x ON x.id >= c.id << 20 AND x.id < (c.id << 20) + c.lines)`;
}

export const INVARIANTS: readonly Invariant[] = [
  {
    part: 'chunks',
    noun: 'chunk',
    fault: 'starting inside the chunk before',
    sql: `SELECT count(*) FROM (
      SELECT first_line < lag(first_line + lines * (1 - provisional)) OVER (PARTITION BY log_id ORDER BY first_line, id) AS is_early
      FROM chunks) WHERE is_early`,
  },
  {
    part: 'chunks',
    noun: 'chunk',
    fault: 'with an impossible record',
    sql: `SELECT count(*) FROM chunks
      WHERE NOT (lines >= 1 AND length >= lines AND requests + repeats <= lines AND (first_line > 1 OR seed = 0)
        AND json_valid(state))`,
  },
  {
    part: 'chunks',
    noun: 'chunk',
    fault: 'from no known file or import run',
    sql: `SELECT count(*) FROM chunks c LEFT JOIN inputs i ON i.id = c.input_id LEFT JOIN runs r ON r.id = i.run_id
      WHERE r.id IS NULL`,
  },
  { part: 'chunks', noun: 'request', fault: 'in no chunk', sql: strayLines('hits') },
  { part: 'chunks', noun: 'rejected line', fault: 'in no chunk', sql: strayLines('rejects') },
  {
    part: 'chunks',
    noun: 'request',
    fault: 'stored although pruned or forgotten',
    sql: `SELECT count(*) FROM gone_lines g
      CROSS JOIN hits h ON h.id BETWEEN (g.chunk_id << 20) + g.first_index AND (g.chunk_id << 20) + g.last_index`,
  },
  {
    part: 'chunks',
    noun: 'run',
    fault: 'of pruned or forgotten lines outside any chunk',
    sql: `SELECT count(*) FROM gone_lines g LEFT JOIN chunks c ON c.id = g.chunk_id
      WHERE NOT coalesce(g.first_index BETWEEN 0 AND g.last_index AND g.last_index < c.lines, 0)`,
  },
  {
    part: 'requests',
    noun: 'request',
    fault: 'deleted from the rows by another program; only a backup or "import --reread" brings those back',
    repairable: true,
    sql: `SELECT sum(max(0, requests - (SELECT count(*) FROM hits WHERE id BETWEEN c.id << 20 AND (c.id << 20) + 1048575)))
      FROM chunks c`,
  },
  ...DICTIONARY_NAMES.map((name) => ({
    part: 'requests' as const,
    noun: 'request',
    fault: `whose ${name} is missing`,
    sql: `SELECT count(*) FROM hits WHERE coalesce(${name}_id, -1) NOT IN (SELECT id FROM ${DICTIONARIES[name].table})`,
  })),
  {
    part: 'requests',
    noun: 'value',
    fault: 'of extra whose names are missing',
    sql: 'SELECT count(*) FROM detail_rows WHERE names_id NOT IN (SELECT id FROM extra_names) AND names_id IS NOT NULL',
  },
  {
    part: 'requests',
    noun: 'rejected line',
    fault: 'whose reason is missing',
    sql: 'SELECT count(*) FROM rejects WHERE reason_id NOT IN (SELECT id FROM reasons)',
  },
  {
    part: 'findings',
    noun: 'finding',
    fault: 'about no request',
    repairable: true,
    sql: 'SELECT count(*) FROM hit_findings WHERE hit_id NOT IN (SELECT id FROM hits)',
  },
];
