import { DICTIONARIES, DICTIONARY_NAMES } from '../columns/batch.js';

/* What must hold between the tables. The SQL of each rule counts the rows that break it. */

export interface Rule {
  readonly part: 'chunk tree' | 'requests' | 'findings';
  /** What is counted, and what is wrong with it. */
  readonly noun: string;
  readonly fault: string;
  readonly sql: string;
  /** Whether a repair makes the rule hold. */
  readonly repairable?: true;
}

/** The rows of a table of lines whose line no chunk accounts for. */
function strayLines(table: string): string {
  return `SELECT (SELECT count(*) FROM ${table}) - (
    SELECT count(*) FROM chunks c CROSS JOIN ${table} x ON x.id >= c.id << 20 AND x.id < (c.id << 20) + c.taken)`;
}

export const RULES: readonly Rule[] = [
  {
    part: 'chunk tree',
    noun: 'chunk',
    fault: 'without the chunk before',
    sql: `SELECT count(*) FROM chunks c LEFT JOIN chunks p ON p.id = c.parent_id
      WHERE c.parent_id <> 0 AND (p.label IS NOT c.label OR p.id >= c.id OR p.provisional)`,
  },
  {
    part: 'chunk tree',
    noun: 'chunk',
    fault: 'not starting at the line after the chunk before',
    sql: `SELECT count(*) FROM chunks c LEFT JOIN chunks p ON p.id = c.parent_id
      WHERE c.first_line <> iif(c.parent_id = 0, 1, p.first_line + p.lines)`,
  },
  {
    part: 'chunk tree',
    noun: 'chunk',
    fault: 'with an impossible record',
    sql: `SELECT count(*) FROM chunks
      WHERE NOT (lines >= 1 AND taken BETWEEN 0 AND lines AND length >= lines AND length(digest) = 16 AND json_valid(state))`,
  },
  {
    part: 'chunk tree',
    noun: 'chunk',
    fault: 'from no known file or import run',
    sql: `SELECT count(*) FROM chunks c LEFT JOIN inputs i ON i.id = c.input_id LEFT JOIN runs r ON r.id = i.run_id
      WHERE r.id IS NULL`,
  },
  { part: 'chunk tree', noun: 'request', fault: 'in no chunk', sql: strayLines('hits') },
  { part: 'chunk tree', noun: 'rejected line', fault: 'in no chunk', sql: strayLines('rejects') },
  {
    part: 'chunk tree',
    noun: 'request',
    fault: 'stored although pruned or forgotten',
    sql: `SELECT count(*) FROM gone_lines g
      CROSS JOIN hits h ON h.id BETWEEN (g.chunk_id << 20) + g.first_index AND (g.chunk_id << 20) + g.last_index`,
  },
  {
    part: 'chunk tree',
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
