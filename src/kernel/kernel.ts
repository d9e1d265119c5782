import { readFileSync } from 'node:fs';
import { errorMessage, LogsieveError } from '../errors.js';
import { packageFile } from '../package-files.js';
import { type ByteString, readBytes } from '../text/bytes.js';
import { type Column, ENTRY_HEADER, type Ending, type Stop, type Use } from './protocol.js';

/** An offset in the kernel's memory. It is valid until the next call that may add something. */
type Address = number;

/** What assembly/index.ts exports. A function that takes a text finds it in the message. */
export interface Exports {
  readonly memory: { readonly buffer: ArrayBuffer };
  seedHashes(random: number): void;
  roomForChunk(length: number): Address;
  roomForMessage(length: number): Address;

  /** Finds and hashes the chunk's lines, drops the rows of the last one, and returns the number of lines. */
  startChunk(hash: number): number;
  lineEnds(): Address;
  lineHashes(): Address;
  lineFingerprints(): Address;

  /** The message is the fixed text after the field. */
  addStep(ending: Ending, use: Use, separator: number, emptyIsAbsent: boolean, unit: number): void;
  clearLayouts(): void;
  /** Adds a row for each line that has a known frame and a time above `after`. Returns the first line that has not. */
  readLines(first: number, limit: number, after: number): number;
  stopReason(): Stop;
  lastLayout(): number;
  /** 1 if the line at which reading stopped has a hole for the first address of a forwarding list. */
  hasForwardedHole(): number;
  /** How many numbers and ids it has among its further fields, and a list of where each starts and ends in it. */
  furtherNumberCount(): number;
  furtherNumberPlaces(line: number): Address;
  /** The number of the frame of a line that `readLines` has read. */
  frameOf(line: number): number;
  /**
   * Makes the last row the example for the line at which reading stopped. The message is the pattern of its details.
   * `isForwarded` says that its client is the forwarded address, and `duration` which further number is that, or -1.
   * Returns the frame's number, or 0 if the kernel would have read that line in another way.
   */
  learnFrame(dependsOnClient: boolean, isForwarded: boolean, duration: number): number;
  frameBytes(): number;
  clearFrames(): void;

  /** Starts a row. Each of its other columns must then be set. */
  addRow(line: number): void;
  setCell(column: Column, value: number): void;
  lastCell(column: Column): number;
  rowCount(): number;
  columnStart(column: Column): Address;

  /** These two return the number of a value, and add it to the column's table if it is new. */
  internRange(column: Column, start: number, end: number): number;
  internMessage(column: Column): number;
  valueCount(column: Column): number;
  valueBytes(column: Column): number;
  valueEntries(column: Column): Address;
  valueOffsets(column: Column): Address;
  /** Drops all values but some that have recurred, and renumbers those. Returns a list of their old numbers. */
  keepRepeated(column: Column, mostValues: number, mostBytes: number): Address;
}

/** Node has this, but its typings leave it to those of the DOM. */
declare const WebAssembly: {
  readonly Module: new (bytes: Uint8Array) => object;
  readonly Instance: new (module: object) => { readonly exports: Exports };
};

let compiled: object | undefined;

function instantiate(): Exports {
  const code = compiled ? undefined : readFileSync(packageFile('dist/kernel.wasm'));
  try {
    if (code) compiled = new WebAssembly.Module(code);
    return new WebAssembly.Instance(compiled ?? {}).exports;
  } catch (error) {
    throw new LogsieveError(
      `The parser needs WebAssembly, which did not start (${errorMessage(error)}). Run Node without --jitless. ` +
        'Under ulimit -v, set NODE_OPTIONS=--disable-wasm-trap-handler.',
    );
  }
}

/** One instance of the WebAssembly kernel, with the means to get bytes into it and out of it. */
export class Kernel {
  readonly calls = instantiate();
  #bytes = Buffer.alloc(0);

  constructor() {
    this.calls.seedHashes(Math.random() * 2 ** 32);
  }

  /** When the memory grows, every view of it becomes empty. */
  get #memory(): Buffer {
    if (this.#bytes.length === 0) this.#bytes = Buffer.from(this.calls.memory.buffer);
    return this.#bytes;
  }

  /** Returns the number of lines. `hash` is the running hash before them. */
  startChunk(bytes: Uint8Array, hash: number): number {
    const start = this.calls.roomForChunk(bytes.length);
    // Unlike `set`, `fill` copies from shared memory at full speed.
    if (bytes.length > 0) this.#memory.fill(bytes, start, start + bytes.length);
    return this.calls.startChunk(hash);
  }

  /** Makes a text the message for the next call. */
  send(text: ByteString): void {
    const start = this.calls.roomForMessage(text.length);
    this.#memory.write(text, start, 'latin1');
  }

  intern(column: Column, value: ByteString): number {
    this.send(value);
    return this.calls.internMessage(column);
  }

  /** A copy of some 32-bit numbers. */
  numbersAt(start: Address, count: number): Uint32Array {
    return new Uint32Array(this.#memory.buffer, start, count).slice();
  }

  /** A copy of one column of the chunk's rows. */
  column(column: Column): Float64Array {
    return new Float64Array(this.#memory.buffer, this.calls.columnStart(column), this.calls.rowCount()).slice();
  }

  /** Where each number or id is among the further fields of the line at which reading stopped. */
  furtherNumbers(line: number): (readonly [start: number, end: number])[] {
    const length = this.calls.furtherNumberCount();
    const places = this.numbersAt(this.calls.furtherNumberPlaces(line), 2 * length);
    return Array.from({ length }, (_, i) => [places[2 * i], places[2 * i + 1]]);
  }

  /** The values of a column's table, from the number `first` on. They are slices of one string. */
  valuesFrom(column: Column, first: number): ByteString[] {
    const { calls } = this;
    const offsets = this.numbersAt(calls.valueOffsets(column) + 4 * (first - 1), calls.valueCount(column) - first + 1);
    if (offsets.length === 0) return [];
    const [entries, base] = [calls.valueEntries(column), offsets[0]];
    const text = readBytes(this.#memory, entries + base, entries + calls.valueBytes(column));
    const values: ByteString[] = [];
    for (let i = 1; i < offsets.length; i++)
      values.push(text.slice(offsets[i - 1] - base, offsets[i] - ENTRY_HEADER - base));
    values.push(text.slice(offsets[offsets.length - 1] - base));
    return values;
  }
}
