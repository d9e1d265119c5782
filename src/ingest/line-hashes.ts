import { createCipheriv } from 'node:crypto';
import { lineEnd, viewOf } from '../text/bytes.js';

/*
 * Each line has two 32-bit hashes. Its fingerprint is a hash of the line alone, and finds the line wherever it turns
 * up. Its running hash covers the log up to and including the line, and confirms the find. Both are stored, so the hash
 * function is part of the database format. They guard against accidents, not against forgery.
 */

const FINGERPRINT_SEED = 0x5bd1_e995;
const ZEROS = Buffer.alloc(16);

/**
 * The checksum of a chunk's bytes. It is the tag of AES-GCM with a zero key (GMAC), which is no secret and no
 * signature. Processors compute it in hardware, six times as fast as the lines can be hashed.
 */
export function checksum(bytes: Uint8Array): Buffer {
  const cipher = createCipheriv('aes-128-gcm', ZEROS, ZEROS.subarray(0, 12)).setAAD(bytes);
  cipher.final();
  return cipher.getAuthTag();
}

/** A 32-bit hash of a range, continuing from `seed`. It mixes two words at a time, which processors do in parallel. */
export function hashRange(view: DataView, start: number, end: number, seed: number): number {
  let hash = (seed + (end - start)) | 0;
  let other = ~seed;
  let at = start;
  for (; at + 8 < end; at += 8) {
    hash = Math.imul(hash ^ view.getInt32(at, true), 0x2c1b_3c6d);
    other = Math.imul(other ^ view.getInt32(at + 4, true), 0x297a_2d39);
    hash ^= hash >>> 15;
    other ^= other >>> 13;
  }
  if (end - start >= 8) {
    // The last step overlaps the one before, so that no single bytes are left over.
    hash = Math.imul(hash ^ view.getInt32(end - 8, true), 0x2c1b_3c6d);
    other = Math.imul(other ^ view.getInt32(end - 4, true), 0x297a_2d39);
  } else {
    for (; at < end; at++) hash = Math.imul(hash ^ view.getUint8(at), 0x2c1b_3c6d) ^ (hash >>> 24);
  }
  hash = Math.imul(hash ^ (hash >>> 16), 0x27d4_eb2f) ^ other;
  hash = Math.imul(hash ^ (hash >>> 15), 0x297a_2d39);
  return hash ^ (hash >>> 16);
}

/** The fingerprint of a line. It is never 0, because 0 stands for a fingerprint that is not known. */
export function fingerprintOf(view: DataView, start: number, end: number): number {
  return hashRange(view, start, end, FINGERPRINT_SEED) >>> 0 || 1;
}

function hashLines(
  bytes: Buffer,
  most: number,
  hash: (view: DataView, start: number, end: number) => number,
): Uint32Array {
  const view = viewOf(bytes);
  const hashes: number[] = [];
  for (let start = 0; start < bytes.length && hashes.length < most; ) {
    const end = lineEnd(bytes, start);
    hashes.push(hash(view, start, end));
    start = end + 1;
  }
  return new Uint32Array(hashes);
}

/** The running hash after each of the first `most` lines. Newlines are not hashed. */
export function runningHashes(bytes: Buffer, seed: number, most = Infinity): Uint32Array {
  let hash = seed | 0;
  return hashLines(bytes, most, (view, start, end) => {
    hash = hashRange(view, start, end, hash);
    return hash;
  });
}

export function fingerprintsOf(bytes: Buffer): Uint32Array {
  return hashLines(bytes, Infinity, fingerprintOf);
}
