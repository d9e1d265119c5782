import { NO_DEFAULT_PROXIES } from '../../net/forwarding.js';
import { all, type Database } from '../sqlite/database.js';
import type { ChunkOptions } from './chunk-options.js';

/** How the clients of one log were read, over one span of time. */
export interface ClientReading {
  readonly label: string;
  readonly first: number;
  readonly last: number;
  /** Whether the import or `redact` masked the addresses. It is undefined for release 1.0, which kept no record. */
  readonly wasAnonymized: boolean | undefined;
  /** Whether the default proxies were trusted. Releases 1.0 and 1.1 had none. */
  readonly hadDefaultProxies: boolean;
}

export function clientReadings(db: Database): ClientReading[] {
  const spans = all<{ label: string; first: number; last: number; options: string }>(
    db,
    `SELECT label, min(min_time) AS first, max(max_time) AS last, options
     FROM chunks WHERE requests > 0 GROUP BY label, log_id, options`,
  );
  return spans.map(({ options, ...span }) => {
    const { anonymize, uncertain, trustedProxies = [] }: ChunkOptions = JSON.parse(options);
    return {
      ...span,
      wasAnonymized: anonymize || (uncertain ? undefined : false),
      hadDefaultProxies: !uncertain && !trustedProxies.includes(NO_DEFAULT_PROXIES),
    };
  });
}
