import { botKindOf } from '../../../agents/bot-kinds.js';
import type { AttributeName } from '../../../query/attributes.js';
import type { Value } from '../../../query/question.js';
import { foldIdentifiers } from '../../../url/route.js';

/*
 * The columns that the tables have gained since release 1.0. To add a column, define its attribute in
 * `query/attributes.ts` and append a migration here. Never change a migration that has been released.
 *
 * A table's schema version is the number of migrations whose columns it has. A row's `schema_version` column is the
 * number of migrations whose columns are filled in that row, which tells a missing value from NULL.
 */

export interface AddedColumn {
  readonly name: AttributeName | 'schema_version';
  /**
   * SQL for the value in rows that were written without the column. The server evaluates it, so no row is rewritten.
   */
  readonly default?: string;
  /** How `pushing/backfill.ts` computes the value for an older row, from a column that is not NULL in that row. */
  readonly backfill?: { readonly from: AttributeName; compute(source: string): Value | undefined };
}

/** Release 1.1 had no columns for two attributes. It stored them in `extra_keys`, under names with this prefix. */
export const RELEASE_1_1_PREFIX = '\\x01';

function storedByRelease11(name: string): string {
  return `nullIf(extra_values[indexOf(extra_keys, '${RELEASE_1_1_PREFIX}${name}')], '')`;
}

export const MIGRATIONS: readonly (readonly AddedColumn[])[] = [
  [
    { name: 'route', default: storedByRelease11('route'), backfill: { from: 'path', compute: foldIdentifiers } },
    { name: 'bot_kind', default: storedByRelease11('bot_kind'), backfill: { from: 'user_agent', compute: botKindOf } },
    { name: 'schema_version', default: `has(extra_keys, '${RELEASE_1_1_PREFIX}route')` },
  ],
];

export const SCHEMA_VERSION = MIGRATIONS.length;

/** The first schema version that has this column. */
export function versionThatAdded(name: string): number {
  return 1 + MIGRATIONS.findIndex((columns) => columns.some((column) => column.name === name));
}

export function schemaVersionOf(hasColumn: (name: string) => boolean): number {
  const firstMissing = MIGRATIONS.findIndex((columns) => !columns.every(({ name }) => hasColumn(name)));
  return firstMissing < 0 ? SCHEMA_VERSION : firstMissing;
}
