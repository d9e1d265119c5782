import { fallbackFor } from '../../analysis/freshness.js';
import { hasProxiesAsClients, PROXIES_AS_CLIENTS } from '../../analysis/proxies-as-clients.js';
import { holdsSecrets } from '../../analysis/redact.js';
import { INTERVALS } from '../../query/intervals.js';
import { SUMS } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { databaseSize, formatsByFile, importRuns, rejectedByReason } from '../../store/chunks/inventory.js';
import { privacyByLabel } from '../../store/chunks/label-privacy.js';
import { chunksToPush, destinations } from '../../store/pushes/pushes.js';
import type { Database } from '../../store/sqlite/database.js';
import { HOUR } from '../../time/calendar.js';
import { DEFAULT_FALLBACK } from '../../url/charset.js';
import { countRequests, type Scope, selectedRange } from '../scope.js';
import { sumOf } from '../sums.js';
import { top } from '../traffic/top.js';

export interface Status {
  readonly totals: Row;
  readonly sources: Row[];
  /** Newest first. */
  readonly runs: Row[];
  /** Stretches of whole hours with no request, between the first and the last; newest first. */
  readonly gaps: Row[];
  readonly rejected: Row[];
  readonly pushes: Row[];
  /** The privacy options that later imports keep to, by label. The row without a label holds for all other labels. */
  readonly privacy: Row[];
  /** Warnings about stored data that an import with the default options would not store, each with the remedy. */
  readonly advice: Row[];
}

const STORED_SECRETS =
  'Passwords or tokens are stored, from an earlier release or from --keep-secrets. To blank them, run "logsieve redact".';

async function gaps(scope: Scope): Promise<Row[]> {
  const hours = await scope.engine.answer({
    selection: scope.selection,
    groups: { start: INTERVALS.hour.key(scope.local) },
    measures: { requests: SUMS.requests },
  });
  return hours
    .slice(1)
    .map(({ start }, i) => [Number(hours[i].start) + HOUR, Number(start)])
    .filter(([from, until]) => until - from >= HOUR)
    .map(([from, until]) => ({
      from: scope.zone.iso(from),
      until: scope.zone.iso(until),
      hours: Math.floor((until - from) / HOUR),
    }))
    .reverse();
}

function advice(db: Database): Row[] {
  return [
    ...(holdsSecrets(db) ? [{ about: 'secrets', advice: STORED_SECRETS }] : []),
    ...(hasProxiesAsClients(db) ? [{ about: 'proxies', advice: PROXIES_AS_CLIENTS }] : []),
  ];
}

/** What is stored. The selection applies to requests; runs and rejected lines are the whole database's. */
export async function status(scope: Scope, db: Database): Promise<Status> {
  const range = await selectedRange(scope);
  const rejected = rejectedByReason(db);
  const quiet = await gaps(scope);
  const formatOf = formatsByFile(db);
  const sources = await top(scope, ['label', 'file'], {
    measures: ['first_seen', 'last_seen'],
    sort: 'last_seen',
    limit: 0,
  });
  return {
    totals: {
      database: db.name || '(temporary)',
      size: databaseSize(db),
      requests: await countRequests(scope),
      rejected: sumOf(rejected, 'lines'),
      first_seen: range ? scope.zone.iso(range.first) : null,
      last_seen: range ? scope.zone.iso(range.last) : null,
      empty_hours: sumOf(quiet, 'hours'),
      fallback: fallbackFor(db, undefined) ?? DEFAULT_FALLBACK,
    },
    sources: sources.map(({ label, file, requests, first_seen, last_seen }) => ({
      label,
      file,
      format: formatOf.get(String(file)) ?? null,
      requests,
      first_seen,
      last_seen,
    })),
    runs: importRuns(db).map(({ run, started_ms, ...counts }) => ({
      run,
      started: scope.zone.iso(Number(started_ms)),
      ...counts,
    })),
    gaps: quiet,
    rejected,
    pushes: destinations(db).map((destination) => ({
      destination,
      waiting: chunksToPush(db, destination).reduce((total, { requests }) => total + requests, 0),
    })),
    privacy: privacyByLabel(db),
    advice: advice(db),
  };
}
