import { count, type Given } from '../../options.js';
import { flagCondition } from '../../query/conditions.js';
import { attribute, equals, present } from '../../query/expression.js';
import { SUMS } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { decodedUrl } from '../../query/request-columns.js';
import { shareOf } from '../../text/numbers.js';
import { ENCODINGS } from '../../url/flags.js';
import { type Scope, selectedRange, within } from '../scope.js';
import { sumOf } from '../sums.js';
import { top } from './top.js';

export type Totals = {
  readonly requests: number;
  /** Distinct client addresses. */
  readonly visitors: number;
  readonly bytes: number;
  /** The fraction of requests with status 400 or above. */
  readonly error_rate: number;
  /** Requests whose URL has a flag. */
  readonly flagged: number;
  readonly first_seen: string | null;
  readonly last_seen: string | null;
};

export interface Overview {
  readonly totals: Totals;
  readonly status_classes: Row[];
  readonly paths: Row[];
  readonly clients: Row[];
  readonly not_found: Row[];
  readonly encodings: Row[];
  readonly flags: Row[];
  readonly flagged_urls: Row[];
  /** Where the URLs that needed the fallback charset were linked from. */
  readonly legacy_referers: Row[];
}

export const OVERVIEW = {
  /** Rows in each list. By default 5. */
  limit: count,
};

export type OverviewOptions = Given<typeof OVERVIEW>;

/** One count by status class, encoding and flags gives several of the overview's parts. */
function countKinds(scope: Scope): Promise<Row[]> {
  return top(scope, ['status-class', 'encoding', 'flags'], { limit: 0 }, 0);
}

export async function totalsOf(scope: Scope, kinds?: readonly Row[]): Promise<Totals> {
  const rows = kinds ?? (await countKinds(scope));
  const [distinct] = await scope.engine.answer({ selection: scope.selection, measures: { visitors: SUMS.visitors } });
  const range = await selectedRange(scope);
  const requests = sumOf(rows, 'requests');
  const errors = rows.filter((row) => /^[4-9]/.test(String(row['status-class'])));
  const flagged = rows.filter(({ flags }) => flags !== '');
  return {
    requests,
    visitors: Number(distinct?.visitors ?? 0),
    bytes: sumOf(rows, 'bytes'),
    error_rate: shareOf(sumOf(errors, 'requests'), requests),
    flagged: sumOf(flagged, 'requests'),
    first_seen: range ? scope.zone.iso(range.first) : null,
    last_seen: range ? scope.zone.iso(range.last) : null,
  };
}

/** The URLs that have a flag, or one flag in particular, most requested first. */
export async function flaggedUrls(scope: Scope, flag: string, limit: number | undefined): Promise<Row[]> {
  const rows = await scope.engine.answer({
    // The engine keeps the result of the `any` condition, so each further flag searches only the few flagged requests.
    selection: within(scope, ...[...new Set(['any', flag])].map(flagCondition)).selection,
    groups: {
      target: attribute('target'),
      path: attribute('path'),
      query: attribute('query'),
      flags: attribute('flags'),
    },
    measures: { requests: SUMS.requests },
    order: [{ by: SUMS.requests }],
    limit,
  });
  return rows.map((row) => ({ url: decodedUrl(row), target: row.target, flags: row.flags, requests: row.requests }));
}

/** The overview without its top lists. */
export type Summary = Omit<Overview, 'paths' | 'clients' | 'not_found' | 'flagged_urls'>;

/** `limit` is the most legacy referers to list; 0 for all. `counted` saves running `countKinds` again. */
export async function summary(scope: Scope, limit: number, counted?: readonly Row[]): Promise<Summary> {
  const kinds = counted ?? (await countKinds(scope));
  const totals = await totalsOf(scope, kinds);
  const part = (name: string, value: string | null, rows: readonly Row[]): Row => {
    const requests = sumOf(rows, 'requests');
    return { [name]: value, requests, share: shareOf(requests, totals.requests), bytes: sumOf(rows, 'bytes') };
  };
  const split = (name: string, values: readonly (string | null)[]): Row[] =>
    values.map((value) =>
      part(
        name,
        value,
        kinds.filter((row) => row[name] === value),
      ),
    );
  const flagsOf = ({ flags }: Row): string[] => (flags === '' ? [] : String(flags).split(','));
  const encodings = split('encoding', ENCODINGS);
  const legacy = within(scope, equals('encoding', 'fallback'), present(attribute('referer')));
  const hasLegacy = encodings.some((row) => row.encoding === 'fallback' && row.requests !== 0);
  return {
    totals,
    status_classes: split(
      'status-class',
      [...new Set(kinds.map((row) => row['status-class'] as string | null))].sort(),
    ),
    encodings,
    flags: [...new Set(kinds.flatMap(flagsOf))]
      .sort()
      .map((flag) =>
        part(
          'flag',
          flag,
          kinds.filter((row) => flagsOf(row).includes(flag)),
        ),
      )
      .sort((a, b) => Number(b.requests) - Number(a.requests)),
    legacy_referers: hasLegacy ? await top(legacy, ['referer'], { limit }, totals.requests) : [],
  };
}

export async function overview(scope: Scope, { limit = 5 }: OverviewOptions = {}): Promise<Overview> {
  const kinds = await countKinds(scope);
  const list = (among: Scope, name: string): Promise<Row[]> => top(among, [name], { limit }, sumOf(kinds, 'requests'));
  const clients = await list(scope, 'client');
  const { totals, status_classes, encodings, flags, legacy_referers } = await summary(scope, limit, kinds);
  return {
    totals,
    status_classes,
    paths: await list(scope, 'path'),
    clients,
    not_found: await list(within(scope, equals('status', 404)), 'path'),
    encodings,
    flags,
    flagged_urls: totals.flagged > 0 ? await flaggedUrls(scope, 'any', limit || undefined) : [],
    legacy_referers,
  };
}
