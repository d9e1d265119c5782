import type { StreamState } from '../../formats/format.js';
import { nameBeforeRotation } from '../../input/rotation.js';
import { optionsOf } from '../../store/chunks/chunk-options.js';
import { type Chunk, updateReading } from '../../store/chunks/chunks.js';
import { recentZones } from '../../store/chunks/recent-layouts.js';
import type { Database } from '../../store/sqlite/database.js';
import { readBytes } from '../../text/bytes.js';
import { zoneWithOffset } from '../../time/zone.js';
import type { ParsedLines } from '../identity/parsed-lines.js';
import type { StoredLines } from '../identity/stored-lines.js';

/*
 * Times without an offset are read in the machine's zone, which may differ between cron and a shell. So a log keeps the
 * zone that it was first read in, through appends, overlapping copies and rotations, unless the user names another.
 */

/** Enough of a chunk's end to hold its last request. */
const LAST_BYTES = 64 * 1024;

export function zoneOf({ state }: Chunk): string | undefined {
  return (JSON.parse(state) as StreamState).zone;
}

/** The zones of one label's logs. */
export class LogZones {
  readonly #db: Database;
  readonly #label: string;
  readonly #isNamed: boolean;
  #byName: Map<string, string> | undefined;

  /** `isNamed` says whether the user gave `--log-timezone`. */
  constructor(db: Database, label: string, isNamed: boolean) {
    this.#db = db;
    this.#label = label;
    this.#isNamed = isNamed;
  }

  /** The zone of the log that last had this name, or a rotation of it. */
  ofFile(file: string): string | undefined {
    this.#byName ??= new Map(
      recentZones(this.#db, this.#label).map((each) => [nameBeforeRotation(each.file), each.zone]),
    );
    return this.#byName.get(nameBeforeRotation(file));
  }

  /** The zone of the stored log that these lines repeat, if it differs from the zone that they were just read in. */
  ofSources(stored: StoredLines, lines: ParsedLines): string | undefined {
    if (this.#isNamed || lines.zone === undefined || !stored.indexAround(lines, () => false)) return undefined;
    for (let line = 0; line < lines.count; line++) {
      const id = lines.isRequest(line) ? stored.find(lines, line, () => true) : 0;
      const chunk = stored.chunkOf(id)?.record;
      if (chunk) return zoneOf(chunk) === lines.zone ? undefined : zoneOf(chunk);
    }
    return undefined;
  }

  /**
   * Adds the zone to a chunk of release 1.0 or 1.1, which did not record it. The offset is the difference between the
   * last request's stored time and that line's time read as UTC.
   */
  async withZone(chunk: Chunk, bytes: Buffer): Promise<Chunk> {
    const state: StreamState = JSON.parse(chunk.state);
    if (state.lastLocalTime === undefined || state.zone !== undefined) return chunk;
    const text = readBytes(bytes, Math.max(0, bytes.length - LAST_BYTES));
    const { PlainReader } = await import('../identity/plain-reader.js');
    const last = new PlainReader().read(text, state, { ...optionsOf(chunk), logTimezone: 'UTC' }).at(-1);
    const zone = last && zoneWithOffset(last.request.time_ms - state.lastLocalTime, state.lastLocalTime);
    if (!zone) return chunk;
    const known = { ...chunk, state: JSON.stringify({ ...state, zone }) };
    updateReading(this.#db, chunk.id, { state: known.state });
    return known;
  }
}
