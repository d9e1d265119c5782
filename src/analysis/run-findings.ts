import { extentsOfRun } from '../store/chunks/chunks.js';
import { packedColumn } from '../store/columns/columns.js';
import { countSuspicious } from '../store/findings/findings.js';
import { column, type Database, scalar } from '../store/sqlite/database.js';
import { BUSIEST_CLIENTS, type ProxySign, proxySign } from '../triage/proxy-signs.js';

/** A proxy shows in any stretch of a log, so the first few thousand requests of a run are enough. */
const SAMPLED_REQUESTS = 5000;

/** What an import reports about the requests that it added. */
export interface RunFindings {
  /** The number of requests with a finding of `medium` or above. */
  readonly suspicious: number;
  readonly proxy: ProxySign | undefined;
}

export function runFindings(db: Database, runId: number): RunFindings {
  const chunks = extentsOfRun(db, runId);
  const clients = new Map<number, { requests: number; readonly agents: Set<number> }>();
  const served = new Set(column<number>(db, 'SELECT id FROM kinds WHERE status BETWEEN 200 AND 299 OR status = 304'));
  let total = 0;
  for (const chunk of chunks) {
    if (total >= SAMPLED_REQUESTS) break;
    const [ids, agents, kinds] = (['client', 'agent', 'kind'] as const).map((name) => packedColumn(db, chunk, name));
    total += chunk.requests;
    ids.forEach((id, row) => {
      const client = clients.get(id) ?? { requests: 0, agents: new Set() };
      client.requests++;
      if (served.has(kinds[row])) client.agents.add(agents[row]);
      clients.set(id, client);
    });
  }
  const busiest = [...clients]
    .filter(([id]) => id !== 0)
    .sort(([, a], [, b]) => b.requests - a.requests)
    .slice(0, BUSIEST_CLIENTS)
    .map(([id, { requests, agents }]) => ({
      address: scalar<string>(db, 'SELECT address FROM clients WHERE id = ?', id),
      requests,
      agents: agents.size,
    }));
  return {
    suspicious: chunks.reduce((sum, { id }) => sum + countSuspicious(db, id), 0),
    proxy: proxySign(busiest, total),
  };
}
