import { UsageError } from '../errors.js';
import { DAY, isoUtc, MINUTE, offsetMs, SECOND } from './calendar.js';

/** From `start` on, a zone's clocks are `offset` milliseconds ahead of UTC. */
export interface Stretch {
  readonly start: number;
  readonly offset: number;
}

function offsetText(offset: number): string {
  return `${offset < 0 ? '-' : '+'}${isoUtc(Math.abs(offset)).slice(11, 16)}`;
}

/** Any two time zones differ by a multiple of this. */
export const ZONE_STEP_MS = 15 * MINUTE;

/** Names a zone that had this offset at this time: the machine's zone if it fits, or else a fixed offset. */
export function zoneWithOffset(offset: number, time: number): string | undefined {
  if (offset % ZONE_STEP_MS !== 0 || Math.abs(offset) >= DAY) return undefined;
  const local = new Zone('local');
  return local.offsetAt(time) === offset ? local.name : offsetText(offset);
}

/** A time zone. "Wall" times are a clock's reading, counted in milliseconds as if it were UTC. */
export class Zone {
  readonly name: string;
  readonly #fixed: number;
  readonly #format: Intl.DateTimeFormat | undefined;
  /** Intl takes microseconds per call, so offsets are looked up once per UTC day. */
  readonly #days = new Map<number, { before: number; change: Stretch }>();

  /** `name` is an IANA name, `UTC`, a fixed offset such as `+05:30`, or `local`. */
  constructor(name = 'UTC') {
    this.name = name === 'local' ? (new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC') : name;
    this.#fixed = offsetMs(this.name);
    if (!Number.isNaN(this.#fixed)) return;
    try {
      this.#format = new Intl.DateTimeFormat('en-US', { timeZone: this.name, timeZoneName: 'longOffset' });
    } catch {
      throw new UsageError(`Unknown time zone "${this.name}". Use a name such as Europe/Berlin, UTC, local or +05:30.`);
    }
  }

  /** Whether its offset never changes. */
  get isFixed(): boolean {
    return !this.#format;
  }

  offsetAt(ms: number): number {
    if (!this.#format) return this.#fixed;
    const { before, change } = this.#day(Math.floor(ms / DAY));
    return ms < change.start ? before : change.offset;
  }

  /** The offsets in force from `first` to `last`, in order. */
  stretches(first: number, last: number): Stretch[] {
    const stretches: Stretch[] = [{ start: first, offset: this.offsetAt(first) }];
    if (!this.#format) return stretches;
    for (let day = Math.floor(first / DAY); day * DAY <= last; day++) {
      const { before, change } = this.#day(day);
      if (change.offset !== before && change.start > first) stretches.push(change);
    }
    return stretches;
  }

  /** The instants at which the clocks show `wall`: two in a repeated hour. A skipped time gets the earlier offset. */
  instantsOf(wall: number): number[] {
    const early = wall - this.offsetAt(wall - DAY);
    const late = wall - this.offsetAt(wall + DAY);
    if (early === late) return [early];
    const valid = [early, late].filter((ms) => ms + this.offsetAt(ms) === wall);
    return valid.length > 0 ? valid : [early];
  }

  wallAt(ms: number): number {
    return ms + this.offsetAt(ms);
  }

  /** `2026-11-01T09:15:02+01:00`, or with `Z` where the offset is zero. */
  iso(ms: number): string {
    const offset = this.offsetAt(ms);
    if (offset === 0) return isoUtc(ms);
    return `${isoUtc(ms + offset).slice(0, -1)}${offsetText(offset)}`;
  }

  /** The offset at the start of a UTC day, and any change during that day, which is found by bisection. */
  #day(day: number): { before: number; change: Stretch } {
    let known = this.#days.get(day);
    if (!known) {
      let low = day * DAY;
      let high = low + DAY;
      const before = this.#lookUp(low);
      const after = this.#lookUp(high);
      while (before !== after && high - low > SECOND) {
        const middle = low + Math.floor((high - low) / 2 / SECOND) * SECOND;
        if (this.#lookUp(middle) === before) low = middle;
        else high = middle;
      }
      known = { before, change: { start: high, offset: after } };
      this.#days.set(day, known);
    }
    return known;
  }

  #lookUp(ms: number): number {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(this.#format?.format(ms) ?? '') ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
  }
}
