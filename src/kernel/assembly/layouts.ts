import { Ending, Use } from '../protocol';
import {
  areEqual,
  Buffer,
  byteAt,
  COLON,
  COMMA,
  DASH,
  digitsEnd,
  find,
  POINT,
  placesOf,
  QUOTE,
  SPACE,
  VECTOR,
} from './bytes';
import { readTime } from './time';

/* A layout is a list of steps. Each is a field, and the fixed text after it. */

@unmanaged
export class Step {
  /** The microseconds in the unit of a duration. */
  unit: f64;
  ending: Ending;
  use: Use;
  /** The offset of the fixed text in `texts`. */
  textOffset: usize;
  textLength: usize;
  /** The first character of the delimiter between fields. */
  separator: u8;
  emptyIsAbsent: bool;
  isLast: bool;
}

const STEP_SIZE = 32;
/** No number of a log is longer. */
const LONGEST_NUMBER = 24;
/** No field ends here, because it is outside every buffer. */
export const NO_END: usize = 0;

const steps = new Buffer();
const texts = new Buffer();
/** The offset in `steps` of each layout's first step, as a u32. */
const firstSteps = new Buffer();

export function layoutCount(): u32 {
  return (firstSteps.length / 4) as u32;
}

export function clearLayouts(): void {
  steps.length = texts.length = firstSteps.length = 0;
}

/** A step without a field starts a new layout. */
export function newStep(ending: Ending, text: Buffer): Step {
  if (ending === Ending.None) store<u32>(firstSteps.extend(4), steps.length as u32);
  else changetype<Step>(steps.start + steps.length - STEP_SIZE).isLast = false;
  const step = changetype<Step>(steps.extend(STEP_SIZE));
  step.ending = ending;
  step.textOffset = texts.length;
  step.textLength = text.length;
  step.isLast = true;
  texts.add(text.start, text.start + text.length);
  return step;
}

export function firstStep(layout: u32): Step {
  return changetype<Step>(steps.start + load<u32>(firstSteps.start + 4 * layout));
}

export function nextStep(step: Step): Step {
  return changetype<Step>(changetype<usize>(step) + STEP_SIZE);
}

export function hasTextAt(step: Step, at: usize, limit: usize): bool {
  return at + step.textLength <= limit && areEqual(texts.start + step.textOffset, at, step.textLength);
}

/** Gives up on a word that may be part of a list, or one of several. */
function wordEnd(stop: u8, start: usize, limit: usize): usize {
  for (let at = start; at < limit; at += VECTOR) {
    const bytes = v128.load(at);
    const places = placesOf(stop, bytes) | placesOf(COMMA, bytes) | placesOf(SPACE, bytes) | placesOf(QUOTE, bytes);
    if (places === 0) continue;
    const end = at + ctz(places);
    return end > start && end + 1 < limit && byteAt(end) === stop && byteAt(end + 1) !== COLON ? end : NO_END;
  }
  return NO_END;
}

/** Gives up on a value that is in quotes, or that may go on after a comma. */
function cellEnd(step: Step, start: usize, limit: usize): usize {
  if (byteAt(start) === QUOTE) return NO_END;
  if (step.textLength === 0) return find(step.separator, start, limit) === limit ? limit : NO_END;
  const first = byteAt(texts.start + step.textOffset);
  const end = find(first, start, limit);
  return step.textLength === 1 && first === COMMA && byteAt(end + 1) === SPACE ? NO_END : end;
}

function numberEnd(start: usize, limit: usize): usize {
  if (byteAt(start) === DASH) return start + 1;
  let end = digitsEnd(start, limit);
  if (byteAt(end) === POINT) end = digitsEnd(end + 1, limit);
  return end > start && end - start <= (LONGEST_NUMBER as usize) ? end : NO_END;
}

export function fieldEnd(step: Step, start: usize, limit: usize): usize {
  switch (step.ending) {
    case Ending.Word:
      return wordEnd(byteAt(texts.start + step.textOffset), start, limit);
    case Ending.Quote:
      return find(QUOTE, start, limit);
    case Ending.Cell:
      return cellEnd(step, start, limit);
    case Ending.Number:
      return numberEnd(start, limit);
    case Ending.Time:
      return readTime(start, limit);
    default:
      return start;
  }
}
