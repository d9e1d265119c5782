import type { Layout } from '../format.js';
import { readConfigString } from '../match/config-string.js';
import { PADDED, WRAPPER_TIME } from '../match/format-string.js';
import { slotOf } from '../variables.js';
import { UNORDERED } from './find-time.js';
import { formatString } from './text-drafts.js';

function partsOf({ format }: Layout): { start: string; literals: readonly string[]; variables: string[] } {
  const start = [WRAPPER_TIME, PADDED].filter((variable) => format.includes(variable)).join('');
  const { literals, fields } = readConfigString(format.slice(start.length)).template;
  return { start, literals, variables: fields.map(({ name }) => name) };
}

/**
 * Adds the fields that a later layout has recognised to an earlier one. Returns undefined if their fixed text differs.
 * No recognised field changes, so the result reads the earlier lines just as they were read.
 */
export function mergeLayouts(earlier: Layout, later: Layout): Layout | undefined {
  if (earlier.format.startsWith('json:') || later.format.startsWith('json:')) return undefined;
  const [old, fresh] = [earlier, later].map(partsOf);
  if (old.start !== fresh.start || old.literals.join('\n') !== fresh.literals.join('\n')) return undefined;
  const taken = new Set(old.variables.map(slotOf));
  const variables = old.variables.map((name, i) =>
    slotOf(name) || taken.has(slotOf(fresh.variables[i])) ? name : fresh.variables[i],
  );
  return {
    format: old.start + formatString(old.literals, variables),
    open: earlier.open.filter((name) => later.open.includes(name)),
    notes: [...new Set([...earlier.notes, ...later.notes])],
    sampled: earlier.sampled,
  };
}

export function dayOrderIn({ format }: Layout): string | undefined {
  return /(?:time|date)_(dmy|mdy)/.exec(format)?.[1];
}

/**
 * Completes a layout from a sibling of the same shape, for example with the order of day and month. The files of one
 * rotated log are then read alike, even if some are too short to decide. A sibling is ignored if it contradicts the
 * layout, or was inferred from far fewer lines.
 */
export function inherit(layout: Layout, siblings: readonly Layout[]): Layout | undefined {
  for (const sibling of siblings) {
    const order = dayOrderIn(sibling);
    if (!order && layout.format.includes(UNORDERED)) continue;
    const own = { ...layout, format: layout.format.replace(UNORDERED, `_${order}`) };
    if (own.format === sibling.format) return { ...own, sampled: Math.max(own.sampled, sibling.sampled) };
    if (sibling.sampled * 2 <= own.sampled && !order) continue;
    const merged = mergeLayouts(sibling, own);
    const variables = merged ? partsOf(merged).variables : [];
    // A few lines cannot show which number is the size.
    const isOpen = (name: string): boolean =>
      !slotOf(name) || (slotOf(name) === 'bytes' && own.sampled * 2 <= sibling.sampled);
    if (merged && partsOf(own).variables.every((name, i) => isOpen(name) || name === variables[i]))
      return { ...merged, notes: sibling.notes };
  }
  return undefined;
}
