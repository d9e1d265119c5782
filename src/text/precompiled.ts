/*
 * V8 compiles a pattern twice: to bytecode for its first use, and to machine code for its second. For a large pattern
 * the bytecode takes several times as long, and V8 skips it if the first text has over 1,000 characters.
 */
const LONG_TEXT = '\0'.repeat(1001);

const compiled = new WeakSet<RegExp>();

/** Has a large pattern compiled only once. Call it when the pattern is about to be used, and before setting `lastIndex`. */
export function precompiled(pattern: RegExp): RegExp {
  if (!compiled.has(pattern)) {
    compiled.add(pattern);
    LONG_TEXT.search(pattern);
  }
  return pattern;
}
