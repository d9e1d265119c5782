import { claimedClient, type Selector, unsealed } from '../../../parse/subject.js';
import type { Withdrawals } from '../../../store/pushes/withdrawals.js';
import type { Layout } from '../schema/layout.js';
import type { Connection } from '../server/connection.js';
import { inGroupsOf } from './inserter.js';

/*
 * A row is withdrawn by a tombstone: a newer version that is marked as deleted and holds only the key. Readers no
 * longer see the row, but its old version stays on the server's disks until a merge, which `purge` forces.
 */

const KEY = 'day, time_ms, id, origin, chunk';
/** So many values fit the server's default limits on the size of a query. */
const VALUES_AT_ONCE = 2000;

function among(subject: string, values: readonly (string | number)[]): string[] {
  return inGroupsOf(VALUES_AT_ONCE, values).map((group) => `${subject} IN (${group})`);
}

const SELECTS_BY_COLUMN: Readonly<Record<string, (selector: Selector, value: string) => boolean>> = {
  client: (selector, client) => selector.hasClient(client),
  user: (selector, user) => selector.hasUser(user),
  forwarded_for: (selector, list) => selector.hasClient(claimedClient(list) ?? ''),
};

/**
 * Returns conditions for the pruned requests of forgotten people. Only the server still has those, so it is searched.
 */
async function prunedOfSubjects(
  connection: Connection,
  { table, live }: Layout,
  origin: string,
  plan: Withdrawals,
): Promise<string[]> {
  const selectors = plan.sealedSubjects.map(unsealed);
  const pruned = `chunk <= ${plan.lastPruned}`;
  const conditions: string[] = [];
  for (const [column, selects] of selectors.length > 0 ? Object.entries(SELECTS_BY_COLUMN) : []) {
    const hex = `hex(assumeNotNull(\`${column}\`))`;
    const { batches } = await connection.select(
      `SELECT DISTINCT ${hex} FROM ${table} WHERE ${live} AND origin = '${origin}' AND ${pruned} AND \`${column}\` IS NOT NULL`,
    );
    const theirs: string[] = [];
    for await (const batch of batches) {
      for (const [value] of batch) {
        const name = Buffer.from(String(value), 'hex').toString();
        if (selectors.some((selector) => selects(selector, name)))
          theirs.push(`'${Buffer.from(name).toString('hex').toUpperCase()}'`);
      }
    }
    conditions.push(...among(`${pruned} AND \`${column}\` IS NOT NULL AND ${hex}`, theirs));
  }
  return conditions;
}

/**
 * Returns how many rows were withdrawn. `version` must be above that of every earlier row, and below every later one.
 */
export async function withdraw(
  connection: Connection,
  layout: Layout,
  origin: string,
  plan: Withdrawals,
  version: number,
): Promise<number> {
  const { table, profile } = layout;
  const insertTombstones = async (condition: string): Promise<number> => {
    const rows = `FROM ${table} FINAL WHERE origin = '${origin}' AND ${condition}`;
    const counts = await connection.rows(`SELECT toYYYYMM(day) AS month, count() ${rows} GROUP BY month`);
    for (const group of inGroupsOf(profile.mostPartitions, counts)) {
      await connection.command(
        `INSERT INTO ${table} (${KEY}, version, deleted) SELECT ${KEY}, toUInt64(${version}), toUInt8(1) ${rows}
         AND toYYYYMM(day) IN (${group.map(([month]) => month)})`,
      );
    }
    return counts.reduce((sum, [, count]) => sum + Number(count), 0);
  };
  const conditions = [
    ...among('chunk', plan.chunks),
    ...among(
      '(chunk, toUInt64(assumeNotNull(line)))',
      plan.lines.map((pair) => `(${pair})`),
    ),
    ...(await prunedOfSubjects(connection, layout, origin, plan)),
  ];
  // Release 1.0 marked rows as deleted with all their content.
  if (plan.purge) await insertTombstones(`${layout.withdrawn} AND line IS NOT NULL`);
  let withdrawn = 0;
  for (const condition of conditions) withdrawn += await insertTombstones(`${layout.live} AND ${condition}`);
  return withdrawn;
}
