import { refuseOnClickHouse } from '../../engines/clickhouse/refusal.js';
import { checked } from '../../options.js';
import { type Status, status } from '../../reports/monitoring/status.js';
import type { Database } from '../../store/sqlite/database.js';
import { FILTERED, type Filtered } from '../source/filter-options.js';
import type { Settings } from '../source/settings.js';
import { withSnapshot } from '../source/snapshot.js';

/** The status is always that of the database, even where the other operations read from ClickHouse. */
export function readStatus(settings: Settings, given?: Filtered): Promise<Status> {
  const { filters } = checked(FILTERED, given);
  if (settings.db === undefined && settings.clickhouse) throw refuseOnClickHouse('status');
  return withSnapshot({ ...settings, clickhouse: undefined }, filters, (snapshot) =>
    status(snapshot, snapshot.db as Database),
  );
}
