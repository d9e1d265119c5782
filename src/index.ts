/** The library. It prints nothing and never exits the process. Every name here is kept working in later releases. */

export { LogsieveError, UsageError } from './errors.js';
export type { ImportOptions, ImportProgress } from './ingest/import-options.js';
export type { FileSummary, ImportSummary } from './ingest/summary.js';
export type { FileInspection } from './library/importing/formats.js';
export {
  decodeTarget,
  importLogs,
  parseLog,
  Reports,
  type ReportsOptions,
  triageTarget,
} from './library/importing/parse-log.js';
export { Logsieve } from './library/logsieve.js';
export type { Report } from './library/reporting/report.js';
export type { RequestDetail, RequestsView } from './library/reporting/requests-view.js';
export type { LogsieveOptions } from './library/source/settings.js';
export type { DecodeOptions } from './library/triage/decode.js';
export type { ParseOptions } from './parse/options.js';
export type { LoggedRequest, ParsedLine } from './parse/parse-stream.js';
export type { Filters } from './query/filters.js';
export type { Row } from './query/question.js';
export type { BlockList } from './reports/blocking/block-list.js';
export type { Changes } from './reports/changes/changes.js';
export type { Activity } from './reports/monitoring/activity.js';
export type { Overview } from './reports/traffic/overview.js';
export type { Breach } from './reports/triage/breaches.js';
export type { Campaign, Campaigns } from './reports/triage/campaigns.js';
export type { FindingDetail } from './reports/triage/finding-details.js';
export type { Suppression } from './reports/triage/finding-filters.js';
export type { Triage, TriageGroup } from './reports/triage/groups.js';
export type { Investigation } from './reports/triage/investigation.js';
export type { Finding } from './triage/evidence.js';
export type { Severity } from './triage/rule.js';
export type { CustomRule } from './triage/rule-set.js';
export type { DecodedTarget } from './url/explain.js';
export type { FlagName } from './url/flags.js';
