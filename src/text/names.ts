import { UsageError } from '../errors.js';

function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 1; i <= a.length; i++) {
    const current = [i];
    for (let j = 1; j <= b.length; j++) {
      current[j] = Math.min(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
    }
    previous = current;
  }
  return previous[b.length];
}

/** The known name that `name` was most likely meant to be. */
export function nearestName(name: string, known: readonly string[]): string | undefined {
  const wanted = name.toLowerCase().slice(0, 64);
  const [best] = known
    .map((candidate) => ({ candidate, distance: editDistance(wanted, candidate.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance);
  if (best && best.distance <= Math.max(2, wanted.length / 3)) return best.candidate;
  return wanted.length > 2 ? known.find((candidate) => candidate.includes(wanted)) : undefined;
}

export function unknownName(kind: string, name: string, known: readonly string[]): UsageError {
  const nearest = nearestName(name, known);
  const hint = nearest ? ` Did you mean "${nearest}"?` : '';
  return new UsageError(`Unknown ${kind} "${name}".${hint} Choose from: ${known.join(', ')}.`);
}

/** `name` if it is one of `known`; otherwise an error that suggests the nearest. */
export function oneOf<Name extends string>(kind: string, name: string, known: readonly Name[]): Name {
  const found = known.find((candidate) => candidate === name);
  if (found === undefined) throw unknownName(kind, name, known);
  return found;
}

/** Columns of the same name would collapse into one key, so later ones get `:2`, `:3`. */
export function distinctNames(names: readonly string[]): string[] {
  return names.map((name, i) => {
    const earlier = names.slice(0, i).filter((other) => other === name).length;
    return earlier === 0 ? name : `${name}:${earlier + 1}`;
  });
}
