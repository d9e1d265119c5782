import { NO_DEFAULT_PROXIES, TrustedProxies } from '../net/forwarding.js';
import type { ParseOptions } from '../parse/options.js';
import { clientBehind, clientHeaders } from '../parse/real-client.js';
import { idRange } from '../store/columns/line-ids.js';
import { all, column, type Database, scalar } from '../store/sqlite/database.js';

/*
 * Detects stored requests whose client is really a proxy. Releases 1.0 and 1.1 trusted only the proxies that the user
 * named, as `--trusted-proxy none` does today.
 */

const REMEDY = 'To correct them, import their logs again with --reread.';
export const PROXIES_AS_CLIENTS = `Some requests have a proxy as their client, although the log names the real one. ${REMEDY}`;
export const CHANGED_TRUST =
  'From this import on, a request that came through a private proxy or a CDN has the forwarded address as its client. ' +
  `The requests stored before still have the proxy. ${REMEDY} To read on as before, give --trusted-proxy ${NO_DEFAULT_PROXIES}.`;

/** A proxy sends nearly every request of its log, so a few of each recent chunk show it. */
const SAMPLE = { chunks: 200, requests: 100 };
const DISTRUSTS = `'${NO_DEFAULT_PROXIES}' IN (SELECT value FROM json_each(options, '$.trustedProxies'))`;

/** Whether this import trusts the default proxies, while the last import of its label did not. */
export function changesTrust(db: Database, label: string, { trustedProxies = [] }: ParseOptions): boolean {
  const sql = `SELECT ${DISTRUSTS} FROM chunks WHERE id = (SELECT max(id) FROM chunks WHERE label = ? AND requests > 0)`;
  return !trustedProxies.includes(NO_DEFAULT_PROXIES) && scalar(db, sql, label) === 1;
}

/** Whether stored requests, of one label or of any, would have another client if they were read today. */
export function hasProxiesAsClients(db: Database, label?: string): boolean {
  const trusted = new TrustedProxies();
  const chunks = column<number>(
    db,
    `SELECT id FROM chunks WHERE requests > 0 AND label = coalesce(?, label) AND ${DISTRUSTS} ORDER BY id DESC LIMIT ${SAMPLE.chunks}`,
    label ?? null,
  );
  const sql = `SELECT client, forwarded_for, extra FROM requests WHERE id BETWEEN ? AND ? AND client IS NOT NULL
    AND coalesce(forwarded_for, extra) IS NOT NULL LIMIT ${SAMPLE.requests}`;
  return chunks.some((id) =>
    all<{ client: string; forwarded_for: string | null; extra: string | null }>(db, sql, ...idRange(id)).some(
      ({ client, forwarded_for, extra }) => {
        const fields: Record<string, string> = JSON.parse(extra ?? '{}');
        const [list, headers] = [forwarded_for ?? undefined, clientHeaders(Object.entries(fields))];
        // If the client is the first entry of the list, it was already taken from the list.
        return !list?.startsWith(client) && clientBehind(trusted, client, list, headers) !== client;
      },
    ),
  );
}
