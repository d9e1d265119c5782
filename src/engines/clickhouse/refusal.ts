import { UsageError } from '../../errors.js';

/** The error for an option that needs a local database. */
export function refuseOnClickHouse(option: string): UsageError {
  return new UsageError(`${option} cannot be used with --clickhouse. Leave it out, or use the local database.`);
}
