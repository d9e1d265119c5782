import { Buffer, byteAt, NEWLINE, placesOf, SPACE, TAB, VECTOR } from './bytes';

/* Finds and hashes the lines of a chunk. The hashes are those of ingest/line-hashes.ts, which are stored. */

export const chunk = new Buffer();
/** For each line, as a u32: the offset of its end, the running hash after it, and its fingerprint. */
export const ends = new Buffer();
export const hashes = new Buffer();
export const fingerprints = new Buffer();
/** For each line, a byte that says whether it is simple. */
const simple = new Buffer();

const FINGERPRINT_SEED: u32 = 0x5bd1e995;
const LONGEST_LINE = 1024 * 1024;
const BACKSLASH: u8 = 0x5c;
const CARET: u8 = 0x5e;
const NUMBER_SIGN: u8 = 0x23;
const BYTE_ORDER_MARK: u8 = 0xef;

function stir(hash: u32, word: u32, factor: u32, shift: u32): u32 {
  const product = (hash ^ word) * factor;
  return product ^ (product >>> shift);
}

function finish(front: u32, back: u32, start: usize, end: usize): u32 {
  let hash = front;
  let other = back;
  if (end - start >= 8) {
    hash = (hash ^ load<u32>(end - 8)) * 0x2c1b3c6d;
    other = (other ^ load<u32>(end - 4)) * 0x297a2d39;
  } else {
    for (let at = start; at < end; at++) hash = ((hash ^ byteAt(at)) * 0x2c1b3c6d) ^ (hash >>> 24);
  }
  hash = ((hash ^ (hash >>> 16)) * 0x27d4eb2f) ^ other;
  hash = (hash ^ (hash >>> 15)) * 0x297a2d39;
  return hash ^ (hash >>> 16);
}

/** Works out both hashes in one loop, so that the processor can do so in parallel. Returns the running hash. */
function hashLine(start: usize, end: usize, seed: u32): u32 {
  const length = (end - start) as u32;
  let runningFront = seed + length;
  let runningBack = ~seed;
  let ownFront = FINGERPRINT_SEED + length;
  let ownBack = ~FINGERPRINT_SEED;
  for (let at = start; at + 8 < end; at += 8) {
    runningFront = stir(runningFront, load<u32>(at), 0x2c1b3c6d, 15);
    runningBack = stir(runningBack, load<u32>(at + 4), 0x297a2d39, 13);
    ownFront = stir(ownFront, load<u32>(at), 0x2c1b3c6d, 15);
    ownBack = stir(ownBack, load<u32>(at + 4), 0x297a2d39, 13);
  }
  const running = finish(runningFront, runningBack, start, end);
  store<u32>(hashes.extend(4), running);
  store<u32>(fingerprints.extend(4), finish(ownFront, ownBack, start, end) || 1);
  return running;
}

/** One bit for each byte that is a control other than a tab, or that may start an escape, a colour code or a comment. */
function specialPlaces(bytes: v128): i32 {
  const controls = i8x16.bitmask(i8x16.lt_u(bytes, i8x16.splat(SPACE))) & ~placesOf(TAB, bytes);
  return controls | placesOf(BACKSLASH, bytes) | placesOf(CARET, bytes) | placesOf(NUMBER_SIGN, bytes);
}

/** The chunk is followed by a newline, so there always is one. */
function nextSpecial(start: usize): usize {
  let at = start;
  let places = specialPlaces(v128.load(at));
  while (places === 0) {
    at += VECTOR;
    places = specialPlaces(v128.load(at));
  }
  return at + ctz(places);
}

function hasPlainEdges(start: usize, end: usize): bool {
  return end > start && byteAt(start) > SPACE && byteAt(start) !== BYTE_ORDER_MARK && byteAt(end - 1) > SPACE;
}

/** Returns the number of lines. `seed` is the running hash before them. */
export function findLines(seed: u32): u32 {
  const limit = chunk.start + chunk.length;
  let hash = seed;
  store<u8>(limit, NEWLINE);
  ends.length = hashes.length = fingerprints.length = simple.length = 0;
  for (let start = chunk.start; start < limit; ) {
    const special = nextSpecial(start);
    let end = special;
    while (byteAt(end) !== NEWLINE) end = nextSpecial(end + 1);
    store<u32>(ends.extend(4), (end - chunk.start) as u32);
    simple.addByte(end === special && end - start <= (LONGEST_LINE as usize) && hasPlainEdges(start, end) ? 1 : 0);
    hash = hashLine(start, end, hash);
    start = end + 1;
  }
  return simple.length as u32;
}

export function lineEnd(line: u32): usize {
  return chunk.start + load<u32>(ends.start + 4 * line);
}

export function lineStart(line: u32): usize {
  return line === 0 ? chunk.start : lineEnd(line - 1) + 1;
}

/** Whether a line has nothing to trim, unescape or take off. */
export function isSimple(line: u32): bool {
  return byteAt(simple.start + line) === 1;
}
