import { LogsieveError, UsageError } from '../../errors.js';
import { checked, isRecord, listOf, type Shape, text, texts } from '../../options.js';
import { asksAboutDurations, type Filters, selectionOf } from '../../query/filters.js';
import { parseLimit } from '../../query/limits.js';
import { measureNamed } from '../../query/measures.js';
import { type CheckResult, checkAge, checkLimits, type Limit, silenceResult } from '../../reports/monitoring/check.js';
import { type Silence, silences } from '../../reports/monitoring/silence.js';
import { lacksDurations, NO_DURATIONS } from '../../reports/scope.js';
import { lastImports } from '../../store/chunks/runs.js';
import { spanMs } from '../../time/moment.js';
import type { LogsieveOptions } from '../source/settings.js';
import { checkFilters, FILTERED, type Filtered, reading, type Snapshot } from '../source/snapshot.js';

/** Limits by measure, as `{ p95: 800, error_rate: '5%' }` or as `['p95=800']`. */
export type Limits = Readonly<Record<string, string | number>> | readonly string[];

export interface CheckOptions extends Filtered {
  /** Tells its results from those of other checks. */
  readonly name?: string;
  readonly max?: Limits;
  readonly min?: Limits;
  /** How old the newest request may be, such as `26h`. */
  readonly maxAge?: string;
}

export type NamedResult = { readonly check: string | null } & CheckResult;

const CHECK: Shape<CheckOptions> = {
  name: text,
  max: limitList,
  min: limitList,
  maxAge: text,
  ...FILTERED,
};

function limitList(value: unknown, name: string): string[] {
  return isRecord(value)
    ? Object.entries(value).map(([measure, limit]) => `${measure}=${text(limit, measure)}`)
    : texts(value, name);
}

function limitsOf(options: CheckOptions): Limit[] {
  return (['max', 'min'] as const).flatMap((bound) =>
    ((options[bound] ?? []) as readonly string[]).map((given) => {
      const [, name, typed] = /^([^=]+)=(.+)$/.exec(given) ?? [];
      if (!name) throw new UsageError(`Write --${bound} as MEASURE=VALUE, such as error_rate=5%, not "${given}".`);
      const measure = measureNamed(name.trim());
      return { measure, bound, limit: parseLimit(measure, typed) };
    }),
  );
}

function prepare(settings: LogsieveOptions, given: unknown): CheckOptions & { limits: Limit[]; ageLimit?: number } {
  const options = checked(CHECK, given as CheckOptions);
  const { name, maxAge, filters } = options;
  const limits = limitsOf(options);
  const ageLimit = maxAge === undefined ? undefined : spanMs(maxAge);
  if (ageLimit !== undefined && !(ageLimit > 0))
    throw new UsageError(`--max-age takes a length such as 90m or 26h, not "${maxAge}".`);
  if (limits.length === 0 && ageLimit === undefined)
    throw new UsageError(
      `${name ? `The check "${name}" tests` : 'There is'} nothing${name ? '' : ' to check'}. Give a limit, such as --max error_rate=5%, --min requests=100 or --max-age 26h.`,
    );
  checkFilters(settings, filters);
  return { ...options, limits, ageLimit };
}

function silencesIn(scope: Snapshot, filters: Filters): Promise<Silence[]> {
  const { label, host, 'not-label': notLabel, 'not-host': notHost } = filters;
  const { conditions } = selectionOf({ label, host, 'not-label': notLabel, 'not-host': notHost }, scope);
  return silences(scope, { conditions, lastImports: scope.db ? lastImports(scope.db) : new Map() }, Date.now());
}

export function findSilences(settings: LogsieveOptions, given?: Filtered): Promise<Silence[]> {
  const { filters = {} } = checked(FILTERED, given);
  return reading(settings, filters, (snapshot) => silencesIn(snapshot, filters));
}

/** Every check sees the same snapshot. */
export async function runChecks(
  settings: LogsieveOptions,
  given: CheckOptions | readonly CheckOptions[],
): Promise<NamedResult[]> {
  const checks = listOf((each) => prepare(settings, each))(given, 'checks');
  return reading(settings, {}, async (snapshot) => {
    const results: NamedResult[] = [];
    for (const { name = null, filters = {}, limits, ageLimit } of checks) {
      // Such a check could never fail.
      if (asksAboutDurations(filters) && (await lacksDurations(snapshot.engine)))
        throw new LogsieveError(`--slower-than cannot be checked. ${NO_DURATIONS}`);
      const scope = { ...snapshot, selection: selectionOf(filters, snapshot) };
      const own = [
        ...(await checkLimits(scope, limits)),
        ...(ageLimit === undefined ? [] : [await checkAge(scope, ageLimit, Date.now())]),
      ];
      // With --max-age, the user has said how long a silence may be.
      if (ageLimit === undefined && !own.some(({ crossed }) => crossed))
        own.push(...(await silencesIn(scope, filters)).map(silenceResult));
      results.push(...own.map((result) => ({ check: name, ...result })));
    }
    return results;
  });
}
