import { botKindOf } from '../../agents/bot-kinds.js';
import { botOf, browserOf, systemOf } from '../../agents/names.js';
import { addressKey, networkOf } from '../../net/address.js';
import type { Database } from '../../store/sqlite/database.js';
import { asBytes } from '../../text/bytes.js';
import { charsetFor } from '../../url/charset.js';
import { decodeParameters } from '../../url/decode.js';
import { extensionOf, isStaticFile } from '../../url/resource.js';
import { foldIdentifiers } from '../../url/route.js';
import { hostAndPort, originOf } from '../../url/split.js';
import type { GeoLookUp } from './geoip.js';
import { nearestRank } from './packed/select.js';

const MOST_REMEMBERED = 50_000;

/** SQLite calls a function once for each row, and rows repeat their values. */
export function remembering<Result>(compute: (value: string) => Result): (value: string) => Result {
  const known = new Map<string, Result>();
  return (value) => {
    if (known.has(value)) return known.get(value) as Result;
    if (known.size === MOST_REMEMBERED) known.clear();
    const result = compute(value);
    if (value.length < 1000) known.set(value, result);
    return result;
  };
}

/** The functions that attributes use. NULL gives NULL. */
const FUNCTIONS: Readonly<Record<string, (value: string) => string | bigint | undefined>> = {
  address_key: addressKey,
  network_of: networkOf,
  without_origin: (path) => path.slice(originOf(asBytes(path))?.length ?? 0),
  extension_of: extensionOf,
  route_of: foldIdentifiers,
  is_static: (path) => (isStaticFile(path) ? 1n : 0n),
  site_of: (referer) => hostAndPort(originOf(referer)?.authority.split('#')[0] ?? '').host || undefined,
  browser_of: browserOf,
  system_of: systemOf,
  bot_of: botOf,
  bot_kind_of: botKindOf,
  media_type_of: (type) => type.split(';')[0].trim().toLowerCase() || undefined,
  charset_of: (type) => /;\s*charset="?([\w.:-]+)/i.exec(type)?.[1].toLowerCase(),
};

const REMEMBERING = new Map(
  ['address_key', 'network_of', 'route_of', 'browser_of', 'system_of', 'bot_of', 'bot_kind_of'].map((name) => [
    name,
    remembering(FUNCTIONS[name]),
  ]),
);

const charsetNamed = remembering((reading) => charsetFor(reading || undefined));

/** The decoded parameters of a row of `queries`. */
export function storedParameters(raw: string, reading: string): [string, string][] {
  return decodeParameters(asBytes(raw), charsetNamed(reading));
}

/** A caller that reads each value once is quicker without `valuesRepeat`. */
export function addReportFunctions(db: Database, geo: GeoLookUp | undefined, { valuesRepeat = true } = {}): void {
  const options = { deterministic: true };
  for (const [name, plain] of Object.entries(FUNCTIONS)) {
    const compute = (valuesRepeat && REMEMBERING.get(name)) || plain;
    db.function(name, options, (value: string | null) => (value === null ? null : (compute(value) ?? null)));
  }
  db.function(
    'path_prefix',
    options,
    (path: string | null, depth: number) => path?.split('/', depth + 1).join('/') ?? null,
  );
  db.function('parameter', options, (raw: string | null, reading: string, name: string) =>
    raw === null ? null : (storedParameters(raw, reading).find(([key]) => key === name)?.[1] ?? null),
  );
  db.function('parameter_names', options, (raw: string | null, reading: string) =>
    raw === null
      ? null
      : JSON.stringify([...new Set(storedParameters(raw, reading).map(([name]) => name))].filter(Boolean)),
  );
  const pattern = remembering((source) => new RegExp(source));
  db.function('matches', options, (text: string | null, source: string) =>
    text === null ? null : BigInt(pattern(source).test(text)),
  );
  db.function('geo', options, (what: 'country' | 'asn', address: string | null) =>
    address === null ? null : (geo?.(what, address) ?? null),
  );
  db.aggregate<number[]>('nearest_rank', {
    start: () => [],
    // The first element is the fraction, which SQLite passes only to `step`.
    step: ((values: number[], value: number | null, fraction: number) => {
      values[0] = fraction;
      if (value !== null) values.push(value);
    }) as (values: number[]) => void,
    result: ([fraction, ...values]) => nearestRank(Float64Array.from(values).sort(), fraction) ?? null,
  });
}
