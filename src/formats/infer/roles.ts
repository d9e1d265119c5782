import { namesOtherParty, type Role } from '../field-names.js';
import type { ValueType } from '../value-types.js';
import { extraVariable } from '../variables.js';
import type { Column } from './column.js';

/** The columns of a layout, and the variables that they have been found to hold so far. */
export class Roles {
  readonly columns: readonly Column[];
  /** Whether the order of the columns means anything. That of JSON keys does not. */
  readonly isOrdered: boolean;
  readonly variables = new Map<Column, string>();
  /**
   * Notes for the summary: which columns were guessed, and which values stay in `extra` because nothing decided them.
   */
  readonly notes: string[] = [];
  readonly #byRole = new Map<Role, Column>();

  constructor(columns: readonly Column[], isOrdered: boolean) {
    this.columns = columns;
    this.isOrdered = isOrdered;
  }

  assign(column: Column | undefined, role: Role, variable: string): void {
    if (!column) return;
    this.variables.set(column, variable);
    if (!this.#byRole.has(role)) this.#byRole.set(role, column);
  }

  of(role: Role): Column | undefined {
    return this.#byRole.get(role);
  }

  /**
   * The unassigned columns whose names suggest a role, the most reliable first. If types are given, they must have one.
   */
  named(role: Role, ...valueTypes: ValueType[]): Column[] {
    return this.columns
      .filter((column) => !this.variables.has(column) && column.hint?.role === role)
      .filter((column) => valueTypes.length === 0 || column.is(...valueTypes))
      .sort((a, b) => Number(a.is('absent')) - Number(b.is('absent')) || (a.hint?.rank ?? 0) - (b.hint?.rank ?? 0));
  }

  /** The unassigned columns of these types, unless their names say that they are something else. */
  withType(...valueTypes: ValueType[]): Column[] {
    return this.columns.filter(
      (column) =>
        !this.variables.has(column) && column.is(...valueTypes) && !column.hint && !namesOtherParty(column.name ?? ''),
    );
  }

  /**
   * Like `withType`, but only columns without any name. It is for types that say so little that any name outweighs
   * them.
   */
  nameless(...valueTypes: ValueType[]): Column[] {
    return this.withType(...valueTypes).filter(({ name }) => name === undefined);
  }

  /** The column `steps` places after another, or before it. */
  beside(column: Column | undefined, steps: number): Column | undefined {
    return column && this.isOrdered ? this.columns[this.columns.indexOf(column) + steps] : undefined;
  }

  isBefore(column: Column, other: Column | undefined): boolean {
    return other !== undefined && this.isOrdered && this.columns.indexOf(column) < this.columns.indexOf(other);
  }

  /** What a column is called in `extra`. */
  nameOf(column: Column): string {
    if (!this.isOrdered) return column.name ?? '';
    const name = column.name?.toLowerCase().replace(/\W+/g, '_').replace(/^_|_$/g, '');
    // A second time must be named `time_N`, or the matcher would end the field at its space.
    const isTime = column.is('time') && column.isNeverAbsent && column.share(/ /) > 0;
    // `Connection: close` is not nginx's variable of that name, which is a number.
    if (name && extraVariable(name).shape === 'number' && !column.is('whole number', 'absent')) return `${name}_value`;
    return name || `${isTime ? 'time' : 'field'}_${this.columns.indexOf(column) + 1}`;
  }

  list(columns: readonly Column[]): string {
    return columns.map((column) => this.nameOf(column)).join(' or ');
  }

  /** Adds a note that other columns could have been chosen instead, if there are any. */
  noteAlternatives(noun: string, alternatives: readonly Column[], variable: string): void {
    if (alternatives.length > 0)
      this.notes.push(`The ${noun} could also be ${this.list(alternatives)}. If it is, ${this.advice(variable)}.`);
  }

  /** How to say in a format string that a field holds a variable. */
  advice(variable: string): string {
    return this.isOrdered ? `write $${variable} for it in --log-format` : `add ${variable}=KEY to --log-format`;
  }
}
