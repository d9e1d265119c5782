import { attribute, between, present } from '../../query/expression.js';
import { SWITCHES } from '../../query/filters.js';
import { SUMS } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { type Scope, within } from '../scope.js';
import { sumOf } from '../sums.js';
import { top } from './top.js';

/** Whose requests these are. */
export interface Site {
  /** Busiest first. Empty if the log gives no hint. */
  readonly names: string[];
  /** Whether the name is a guess from referers, because the log has no hosts. */
  readonly isGuessed: boolean;
  /** The logs that they were read from, largest first. */
  readonly files: string[];
}

/** Fewer referers than this could all come from one stranger. */
const LEAST_REFERERS = 10;

/** Styles and images are asked for by the site's own pages, so most of their referers name it. */
export async function namedByReferers(scope: Scope): Promise<string[]> {
  const served = between(attribute('status'), 200, 399);
  const site = attribute('referer_site');
  const sites = await scope.engine.answer({
    selection: within(scope, SWITCHES.static.condition, served, present(site)).selection,
    groups: { site },
    measures: { requests: SUMS.requests },
    order: [{ by: SUMS.requests }],
  });
  const total = sumOf(sites, 'requests');
  return total >= LEAST_REFERERS && Number(sites[0].requests) > total / 2 ? [String(sites[0].site)] : [];
}

/** `hosts` are the busiest hosts of the selected `requests`. */
export async function siteOf(scope: Scope, requests: number, hosts: readonly Row[]): Promise<Site> {
  const logs = await top(scope, ['label', 'file'], { limit: 0 }, requests);
  const distinct = (name: string): string[] => [
    ...new Set(logs.flatMap((row) => (row[name] === null ? [] : String(row[name])))),
  ];
  const files = distinct('file');
  // Even a log without a host field has a few hosts, from absolute URLs. Rare hosts are made up by scanners.
  const usual = sumOf(hosts, 'requests') > requests / 2 ? hosts.filter(({ share }) => Number(share) >= 0.01) : [];
  const names = usual.length > 0 ? usual.map(({ host }) => String(host)) : distinct('label');
  return names.length > 0
    ? { names, isGuessed: false, files }
    : { names: await namedByReferers(scope), isGuessed: true, files };
}
