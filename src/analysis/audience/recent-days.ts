import { type Habits, recentHabits } from '../../audience/habits.js';
import type { Trail } from '../../audience/steps.js';
import { type AudienceDay, audienceDay, DAYS_REMEMBERED } from '../../store/audience/audience-days.js';
import type { Database } from '../../store/sqlite/database.js';
import { joinArrays, lowerBound } from '../../text/typed-arrays.js';

/** An address's id has up to 31 bits, which leaves 22 of a number's 53 to the agent. */
const AGENT_SPAN = 2 ** 22;

export function personKey({ clientId, agentId }: Trail): number {
  return clientId * AGENT_SPAN + (agentId % AGENT_SPAN);
}

/** With this many places for each person, the sieve lets one stranger in ten through at most. */
const SIEVE_PLACES = 10;
const LARGEST_SIEVE = 2 ** 23;

/** A place in a sieve whose length is a power of two. */
function placeIn(sieve: Uint8Array, key: number): number {
  return (Math.imul(key / AGENT_SPAN, 0x9e37_79b1) ^ key) & (sieve.length - 1);
}

function mark(sieve: Uint8Array, keys: Float64Array): void {
  for (let i = 0; i < keys.length; i++) sieve[placeIn(sieve, keys[i])] = 1;
}

/** What is remembered when one day is judged: the days before it, and its own part that has been pruned. */
export class RecentDays {
  /** The latest first. */
  readonly #earlier: readonly AudienceDay[];
  readonly #pruned: AudienceDay | undefined;
  readonly #people: readonly Float64Array[];
  /** Has a mark for each of those people. Most clients are strangers, and this spares the search through every day. */
  readonly #sieve: Uint8Array;

  constructor(db: Database, day: number) {
    const own = audienceDay(db, day);
    this.#pruned = own?.isPruned ? own : undefined;
    this.#earlier = Array.from({ length: DAYS_REMEMBERED }, (_, i) => audienceDay(db, day - 1 - i) ?? []).flat();
    this.#people = [...this.#earlier, ...(this.#pruned ? [this.#pruned] : [])].map(({ people }) => people);
    const count = this.#people.reduce((sum, { length }) => sum + length, 1);
    this.#sieve = new Uint8Array(2 ** Math.ceil(Math.log2(Math.min(SIEVE_PLACES * count, LARGEST_SIEVE))));
    for (const people of this.#people) mark(this.#sieve, people);
  }

  wasPerson(trail: Trail): boolean {
    const key = personKey(trail);
    if (this.#sieve[placeIn(this.#sieve, key)] === 0) return false;
    return this.#people.some((people) => people[lowerBound(key, people)] === key);
  }

  /** The habits of the day itself, given those that its stored requests show. */
  wholeDay(found: AudienceDay['habits']): AudienceDay['habits'] {
    const before = Object.entries(this.#pruned?.habits ?? {});
    const fuller = before.filter(([site, { browsers }]) => browsers >= (found[Number(site)]?.browsers ?? 0));
    return { ...found, ...Object.fromEntries(fuller) };
  }

  habitsOf(site: number, today: AudienceDay['habits']): Habits {
    return recentHabits([today, ...this.#earlier.map(({ habits }) => habits)].flatMap((habits) => habits[site] ?? []));
  }

  /** What to store of the day, given the `personKey`s of those who loaded assets. Undefined if it has no requests. */
  summary(habits: AudienceDay['habits'], people: Float64Array, hasRequests: boolean): AudienceDay | undefined {
    if (!hasRequests) return this.#pruned;
    const all = joinArrays(Float64Array, [people, this.#pruned?.people ?? []]).sort();
    return { habits, people: all.filter((key, i) => key !== all[i - 1]), isPruned: this.#pruned !== undefined };
  }
}
