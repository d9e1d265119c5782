import { HOLE } from '../protocol';
import { Buffer, find } from './bytes';

/* The values of a line that go into its details as they are. Each fills one hole in the pattern of its frame. */

const HOLE_SIZE = 8;

/** The start and the end of each value, as two u32. */
const holes = new Buffer();

export function holeCount(): u32 {
  return (holes.length / HOLE_SIZE) as u32;
}

export function clearHoles(): void {
  holes.length = 0;
}

export function holeStart(index: u32): usize {
  return load<u32>(holes.start + HOLE_SIZE * index);
}

export function holeEnd(index: u32): usize {
  return load<u32>(holes.start + HOLE_SIZE * index + 4);
}

export function insertHole(index: u32, start: usize, end: usize): void {
  const last = holes.extend(HOLE_SIZE);
  const at = holes.start + HOLE_SIZE * index;
  if (at < last) memory.copy(at + HOLE_SIZE, at, last - at);
  store<u32>(at, start as u32);
  store<u32>(at + 4, end as u32);
}

export function removeHole(index: u32): void {
  holes.length -= HOLE_SIZE;
  const at = holes.start + HOLE_SIZE * index;
  memory.copy(at, at + HOLE_SIZE, holes.start + holes.length - at);
}

/** Writes a pattern to `details`, with the values in its holes. Returns false if they are not as many. */
export function fillHoles(start: usize, end: usize, details: Buffer): bool {
  let at = start;
  details.length = 0;
  for (let index: u32 = 0; index < holeCount(); index++) {
    const place = find(HOLE as u8, at, end);
    if (place === end) return false;
    details.add(at, place);
    details.add(holeStart(index), holeEnd(index));
    at = place + 1;
  }
  details.add(at, end);
  return find(HOLE as u8, at, end) === end;
}
