import { type NameHint, nameHintOf } from '../field-names.js';
import { GROUPED_DIGITS, type ValueType, valueTypeOf } from '../value-types.js';
import { grouped } from './cells.js';

/** A column has the first type here if its values are a mix of that type and the listed ones. */
const MIXTURES: readonly (readonly [ValueType, readonly ValueType[]])[] = [
  ['decimal', ['whole number']],
  ['whole number', ['epoch']],
  // A proxy is asked for whole URLs, and for a host by CONNECT.
  ['path', ['url', 'host']],
  ['url', ['host', 'address']],
  ['host', ['address']],
];

/** Clients choose much of what is logged, so a share of odd values is expected. */
const USUAL_SHARE = 0.6;

function commonType(valueTypes: readonly ValueType[]): ValueType {
  if (valueTypes.length === 0) return 'absent';
  const share = (...wanted: ValueType[]): number =>
    valueTypes.filter((valueType) => wanted.includes(valueType)).length / valueTypes.length;
  const [[commonest]] = grouped(valueTypes, (valueType) => valueType);
  if (share(commonest) > 0.9 && share('decimal') === 0) return commonest;
  const mixture = MIXTURES.find(
    ([valueType, others]) =>
      share(valueType) > (valueType === 'decimal' ? 0 : 0.2) && share(valueType, ...others) >= USUAL_SHARE,
  );
  if (mixture) return mixture[0];
  // Programs send any agent and scanners any request, so a small share of recognisable values is enough.
  const telling = (['agent', 'request'] as const).find(
    (valueType) => share(valueType) >= 0.3 || (share(valueType) >= 0.1 && share(valueType, 'other') === 1),
  );
  return telling ?? (share(commonest) >= USUAL_SHARE ? commonest : 'other');
}

/** Spreadsheets and data frames write 200 as 200.0, and 19451 as 19,451. */
function plainNumbers(rows: readonly string[]): readonly string[] {
  if (rows.every((row) => /^(?:\d+\.0|-?)$/.test(row))) return rows.map((row) => row.replace('.0', ''));
  const isGrouped = rows.every((row) => /^(?:\d{0,3}|-)$/.test(row) || GROUPED_DIGITS.test(row));
  return isGrouped ? rows.map((row) => row.replaceAll(',', '')) : rows;
}

/** One field, as the lines of a sample show it. */
export class Column {
  /** One value for each line. */
  readonly rows: readonly string[];
  /** The values that are not absent. */
  readonly values: readonly string[];
  readonly valueType: ValueType;
  name: string | undefined;
  isQuoted = false;

  constructor(written: readonly string[], name?: string) {
    const rows = plainNumbers(written);
    const valueTypes = rows.map(valueTypeOf);
    this.rows = rows;
    this.values = rows.filter((_, i) => valueTypes[i] !== 'absent');
    this.valueType = commonType(valueTypes.filter((valueType) => valueType !== 'absent'));
    this.name = name;
  }

  get hint(): NameHint | undefined {
    return this.name === undefined ? undefined : nameHintOf(this.name);
  }

  get isNeverAbsent(): boolean {
    return this.values.length === this.rows.length;
  }

  get distinct(): number {
    return new Set(this.values).size;
  }

  get largest(): number {
    return Math.max(0, ...this.values.map(Number).filter(Number.isFinite));
  }

  /** Fewer than three values cannot show that a column is constant. */
  get isConstant(): boolean {
    return this.values.length > 2 && this.distinct === 1;
  }

  is(...valueTypes: ValueType[]): boolean {
    return valueTypes.includes(this.valueType);
  }

  /** The share of values that pass a test; 0 if there are none. */
  share(test: RegExp | ((value: string) => boolean)): number {
    const passes = test instanceof RegExp ? (value: string): boolean => test.test(value) : test;
    return this.values.filter(passes).length / (this.values.length || 1);
  }

  equals(other: Column): boolean {
    return this.rows.every((value, i) => value === other.rows[i]);
  }
}

/** Fixed text, or a field. */
export type Piece = string | Column;

/** Returns `part` of the rows if it is the same for all of them. */
export function sameForAll(rows: readonly string[], part: (row: string) => string | undefined): string | undefined {
  const first = part(rows[0]);
  return first && rows.every((row) => part(row) === first) ? first : undefined;
}
