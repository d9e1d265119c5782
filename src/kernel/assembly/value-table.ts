import { ENTRY_HEADER } from '../protocol';
import { areEqual, Buffer } from './bytes';

/** What stands before the bytes of each value. */
@unmanaged
class Entry {
  number: u32;
  /** Twice the value's length, plus 1 if it has recurred. */
  size: u32;
}

@unmanaged
class Slot {
  hash: u32;
  /** The offset of the value's bytes in `entries`, or 0 if the slot is empty. */
  offset: u32;
}

const SLOT_SIZE = 8;
const FIRST_SLOTS = 256;

let seed: u64 = 0;

/** The seed is chosen at random, so that a log cannot be prepared to collide. */
export function seedHashes(random: u32): void {
  seed = random;
}

function mix(hash: u64, word: u64): u64 {
  return rotl((hash ^ word) * 0x9e3779b97f4a7c15, 32) * 0x2545f4914f6cdd1d;
}

export function hashOf(start: usize, end: usize): u32 {
  const length = end - start;
  let hash = seed + length;
  let at: usize = 0;
  for (; at + 8 <= length; at += 8) hash = mix(hash, load<u64>(start + at));
  const lastBits = 8 * ((length - at) as u64);
  return (mix(hash, load<u64>(start + at) & (((1 as u64) << lastBits) - 1)) >> 32) as u32;
}

/** Numbers distinct byte strings from 1. It grows without limit, so its owner must call `clear` or `keepRepeated`. */
export class ValueTable {
  count: u32 = 0;
  readonly entries: Buffer = new Buffer();
  /** The offset in `entries` of each value's bytes, as a u32, in the order of their numbers. */
  readonly offsets: Buffer = new Buffer();
  private readonly slots: Buffer = new Buffer();
  private mask: u32 = 0;

  constructor() {
    this.clear();
  }

  clear(): void {
    this.count = 0;
    this.entries.length = this.offsets.length = 0;
    this.emptySlots(FIRST_SLOTS);
  }

  /** The number of a value, or 0 if the table does not have it. */
  find(start: usize, end: usize): u32 {
    const offset = this.slotOf(start, end - start, hashOf(start, end)).offset;
    return offset === 0 ? 0 : this.entryAt(offset).number;
  }

  /** The number of a value, which is added if it is new. */
  intern(start: usize, end: usize): u32 {
    return this.internHashed(start, end, hashOf(start, end));
  }

  internHashed(start: usize, end: usize, hash: u32): u32 {
    const slot = this.slotOf(start, end - start, hash);
    if (slot.offset === 0) return this.add(slot, hash, start, end - start);
    const entry = this.entryAt(slot.offset);
    entry.size |= 1;
    return entry.number;
  }

  /** Gives a value a new number without looking it up. It cannot be found later. */
  append(start: usize, end: usize): u32 {
    const own = this.entries.extend(end - start + ENTRY_HEADER) + ENTRY_HEADER;
    memory.copy(own, start, end - start);
    store<u32>(this.offsets.extend(4), (own - this.entries.start) as u32);
    const entry = changetype<Entry>(own - ENTRY_HEADER);
    entry.number = ++this.count;
    entry.size = ((end - start) * 2) as u32;
    return this.count;
  }

  /** These two read what looking up a hash will need, so that it is in the processor's cache by then. */
  touchSlot(hash: u32): u32 {
    return this.slotAt(hash).offset;
  }

  touchEntry(hash: u32): u32 {
    return load<u8>(this.entries.start + this.slotAt(hash).offset);
  }

  startOf(number: u32): usize {
    return this.entries.start + load<u32>(this.offsets.start + 4 * (number - 1));
  }

  endOf(number: u32): usize {
    const start = this.startOf(number);
    return start + (changetype<Entry>(start - ENTRY_HEADER).size >> 1);
  }

  holds(number: u32, start: usize, end: usize): bool {
    return (
      this.endOf(number) - this.startOf(number) === end - start && areEqual(this.startOf(number), start, end - start)
    );
  }

  /** Keeps only the values that have recurred, up to the limits, and renumbers them. `kept` gets their old numbers. */
  keepRepeated(mostValues: u32, mostBytes: usize, kept: Buffer): void {
    const end = this.entries.start + this.entries.length;
    const slots = this.mask + 1;
    this.clear();
    this.emptySlots(slots);
    kept.length = 0;
    for (let at = this.entries.start; at < end && this.count < mostValues && this.entries.length < mostBytes; ) {
      const entry = changetype<Entry>(at);
      const start = at + ENTRY_HEADER;
      at = start + (entry.size >> 1);
      if ((entry.size & 1) === 0) continue;
      store<u32>(kept.extend(4), entry.number);
      // An entry only moves towards the start, so it is read before it is overwritten.
      this.intern(start, at);
    }
  }

  private entryAt(offset: u32): Entry {
    return changetype<Entry>(this.entries.start + offset - ENTRY_HEADER);
  }

  private slotAt(index: u32): Slot {
    return changetype<Slot>(this.slots.start + SLOT_SIZE * (index & this.mask));
  }

  /** The slot that has a value, or else the empty one that it would get. */
  private slotOf(start: usize, length: usize, hash: u32): Slot {
    let index = hash;
    let slot = this.slotAt(index);
    while (slot.offset !== 0) {
      const mayMatch = slot.hash === hash && ((this.entryAt(slot.offset).size >> 1) as usize) === length;
      if (mayMatch && areEqual(this.entries.start + slot.offset, start, length)) break;
      slot = this.slotAt(++index);
    }
    return slot;
  }

  private add(slot: Slot, hash: u32, start: usize, length: usize): u32 {
    const number = this.append(start, start + length);
    slot.hash = hash;
    slot.offset = (this.startOf(number) - this.entries.start) as u32;
    if (this.count > this.mask / 2) this.growSlots();
    return this.count;
  }

  private emptySlots(count: u32): void {
    memory.fill(this.slots.reset(SLOT_SIZE * count), 0, SLOT_SIZE * count);
    this.mask = count - 1;
  }

  private growSlots(): void {
    const length = this.slots.length;
    const old = heap.alloc(length);
    memory.copy(old, this.slots.start, length);
    this.emptySlots(2 * (this.mask + 1));
    for (let at = old; at < old + length; at += SLOT_SIZE) {
      const slot = changetype<Slot>(at);
      if (slot.offset === 0) continue;
      let index = slot.hash;
      while (this.slotAt(index).offset !== 0) index++;
      store<u64>(changetype<usize>(this.slotAt(index)), load<u64>(at));
    }
    heap.free(old);
  }
}
