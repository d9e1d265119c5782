/** The library. It prints nothing and never exits the process. */

export { LogsieveError, UsageError } from './errors.js';
export type { ImportProgress } from './ingest/import-options.js';
export type { ImportOptions } from './library/importing/import.js';
export { parseLog } from './library/importing/parse-log.js';
export { Logsieve } from './library/logsieve.js';
export type { RequestDetail } from './library/reporting/request-detail.js';
export type { RequestsView } from './library/reporting/requests-view.js';
export { type DecodeOptions, decodeTarget, triageTarget } from './library/triage/decode.js';
export type { FindingsView } from './library/triage/findings-view.js';
