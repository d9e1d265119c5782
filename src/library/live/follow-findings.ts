import { checked, choice, listOf, record, type Shape, texts } from '../../options.js';
import { attribute, concat, expression } from '../../query/expression.js';
import { within } from '../../reports/scope.js';
import { type FindingDetail, findingDetails, findingListing } from '../../reports/triage/finding-details.js';
import { type FindingFilters, findingScopes } from '../../reports/triage/finding-filters.js';
import { type ArrivedFinding, findingsSince, unfinishedLines } from '../../store/findings/finding-arrivals.js';
import { lastSerial } from '../../store/sqlite/settings.js';
import { SEVERITIES } from '../../triage/rule.js';
import type { RuleSet } from '../../triage/rule-set.js';
import { currentRules, findingsOf, renewIfDue } from '../source/current-findings.js';
import type { LogsieveOptions } from '../source/settings.js';
import { reading } from '../source/snapshot.js';
import { follow, type Local, lastOf, picked, TAIL, type TailOptions, type Trail } from './tail.js';

export interface FollowFindingsOptions extends TailOptions, FindingFilters {}

const FOLLOW_FINDINGS: Shape<FollowFindingsOptions> = {
  minSeverity: choice(SEVERITIES),
  ruleIds: texts,
  suppress: listOf(record),
  ...TAIL,
};

/** The findings that are withdrawn and made again are recent ones, so older ones need not be remembered. */
const MOST_REMEMBERED = 200_000;

function nameOf(id: unknown, { rule, place }: { readonly rule?: unknown; readonly place?: unknown }): string {
  return `${id} ${rule} ${place}`;
}

const NAME = concat(attribute('id'), ' ', attribute('rule'), ' ', attribute('place'));

/** A writer always has requests that it is about to judge, which is no news to someone who follows it. */
function quiet<Snapshot>(snapshot: Snapshot): Snapshot {
  return { ...snapshot, note: () => {} };
}

/** Rules about a client's conduct judge a day again as it grows, and may withdraw a finding and then make it again. */
class FindingTrail implements Trail<ArrivedFinding, FindingDetail> {
  readonly #settings: LogsieveOptions;
  readonly #chosen: FindingFilters;
  #serial = 0;
  #unfinished: number[] = [];
  #given = new Set<string>();
  #givenBefore = new Set<string>();

  constructor(settings: LogsieveOptions, chosen: FindingFilters) {
    this.#settings = settings;
    this.#chosen = chosen;
  }

  async start(snapshot: Local, limit: number | undefined): Promise<ArrivedFinding[]> {
    this.#mark(snapshot);
    const { shown } = findingScopes(snapshot, await this.#rules(snapshot), this.#chosen);
    return lastOf(shown, snapshot.db, { findings: true, limit }, ({ id, rule, place }) => ({
      id: Number(id),
      firstId: Number(id),
      rule: String(rule),
      place: String(place),
    }));
  }

  advance(snapshot: Local): ArrivedFinding[] {
    if (lastSerial(snapshot.db) === this.#serial) return [];
    const arrived = findingsSince(snapshot.db, this.#serial, this.#unfinished);
    this.#mark(snapshot);
    return arrived.filter(({ id }) => !this.#unfinished.includes(id));
  }

  async *fetch(snapshot: Local, keys: readonly ArrivedFinding[]): AsyncGenerator<FindingDetail[]> {
    const firstNames = new Map(keys.map((key) => [nameOf(key.id, key), nameOf(key.firstId, key)]));
    const values = [...firstNames].flatMap(([name, first]) =>
      this.#given.has(first) || this.#givenBefore.has(first) ? [] : name,
    );
    const ids = keys.map(({ id }) => id);
    const scope = within(picked(snapshot, ids), expression('among', { values }, NAME));
    const rules = await this.#rules(snapshot);
    // One that the filters leave out now may yet pass them, when its severity rises.
    const passing = findingListing(scope, rules, this.#chosen);
    for await (const batch of scope.engine.list({ ...passing, attributes: ['id', 'rule', 'place'] }))
      for (const row of batch) this.#given.add(firstNames.get(nameOf(row.id, row)) ?? '');
    if (this.#given.size > MOST_REMEMBERED) [this.#given, this.#givenBefore] = [new Set(), this.#given];
    yield* findingDetails(scope, rules, this.#chosen);
  }

  #mark({ db }: Local): void {
    this.#serial = lastSerial(db);
    this.#unfinished = unfinishedLines(db);
  }

  #rules(snapshot: Local): Promise<RuleSet> {
    return currentRules(quiet(snapshot), this.#settings);
  }
}

export async function* followFindings(
  settings: LogsieveOptions,
  given?: FollowFindingsOptions,
): AsyncGenerator<FindingDetail[]> {
  const { minSeverity, ruleIds, suppress, ...options } = checked(FOLLOW_FINDINGS, given);
  if (!settings.from && !settings.clickhouse) {
    // Only findings of other rules are renewed. Judging new requests is left to their writer, which must not wait.
    const { stale } = await reading(settings, options.filters, (snapshot) => findingsOf(quiet(snapshot), settings));
    if (stale) await renewIfDue(settings);
  }
  yield* follow(settings, options, new FindingTrail(settings, { minSeverity, ruleIds, suppress }));
}
