import { Column, Ending, Use } from '../protocol';
import { Buffer } from './bytes';
import { framesOfLines, keepExample } from './frames';
import { furtherNumbers, hasForwarded } from './further-fields';
import { holeCount, holeEnd, holeStart } from './holes';
import { newStep } from './layouts';
import { chunk, ends, findLines, fingerprints, hashes, lineStart } from './lines';
import { startRows, tableOf } from './rows';

/* What the kernel exports. `Exports` in ../kernel.ts says what each function does. Start at frames.ts to read the rest. */

export { clearFrames, frameBytes, lastLayout, readLines, stopReason } from './frames';
export { clearLayouts } from './layouts';
export { addRow, columnStart, lastCell, rowCount, setCell } from './rows';
export { seedHashes } from './value-table';
export { touched } from './waiting-values';

/** Carries a text into the kernel, or a list out of it. */
const message = new Buffer();

export function roomForChunk(length: usize): usize {
  return chunk.reset(length);
}

export function roomForMessage(length: usize): usize {
  return message.reset(length);
}

export function startChunk(hash: u32): u32 {
  const lines = findLines(hash);
  startRows(lines);
  framesOfLines.reset(4 * lines);
  return lines;
}

export function lineEnds(): usize {
  return ends.start;
}

export function lineHashes(): usize {
  return hashes.start;
}

export function lineFingerprints(): usize {
  return fingerprints.start;
}

export function frameOf(line: u32): u32 {
  return load<u32>(framesOfLines.start + 4 * line);
}

export function hasForwardedHole(): bool {
  return hasForwarded;
}

export function furtherNumberCount(): u32 {
  return furtherNumbers;
}

export function furtherNumberPlaces(line: u32): usize {
  message.length = 0;
  for (let hole = holeCount() - furtherNumbers; hole < holeCount(); hole++) {
    store<u32>(message.extend(4), (holeStart(hole) - lineStart(line)) as u32);
    store<u32>(message.extend(4), (holeEnd(hole) - lineStart(line)) as u32);
  }
  return message.start;
}

export function addStep(ending: Ending, use: Use, separator: u8, emptyIsAbsent: bool, unit: f64): void {
  const step = newStep(ending, message);
  step.use = use;
  step.separator = separator;
  step.emptyIsAbsent = emptyIsAbsent;
  step.unit = unit;
}

export function learnFrame(dependsOnClient: bool, isForwarded: bool, duration: i16): u32 {
  return keepExample(dependsOnClient, isForwarded, duration, message);
}

export function internRange(column: Column, start: usize, end: usize): u32 {
  return tableOf(column).intern(chunk.start + start, chunk.start + end);
}

export function internMessage(column: Column): u32 {
  return tableOf(column).intern(message.start, message.start + message.length);
}

export function valueCount(column: Column): u32 {
  return tableOf(column).count;
}

export function valueBytes(column: Column): usize {
  return tableOf(column).entries.length;
}

export function valueEntries(column: Column): usize {
  return tableOf(column).entries.start;
}

export function valueOffsets(column: Column): usize {
  return tableOf(column).offsets.start;
}

export function keepRepeated(column: Column, mostValues: u32, mostBytes: usize): usize {
  tableOf(column).keepRepeated(mostValues, mostBytes, message);
  return message.start;
}
