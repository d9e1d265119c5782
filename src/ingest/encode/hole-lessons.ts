import { tryLine } from '../../formats/dry-run.js';
import type { Fields } from '../../formats/fields.js';
import type { ChosenFormat, StreamState } from '../../formats/format.js';
import { hopsIn } from '../../net/forwarding.js';
import { clientHeaders } from '../../parse/real-client.js';
import { asBytes, type ByteString } from '../../text/bytes.js';

/*
 * The kernel takes some values out of a frame by their look alone. These functions find out what the plain parser does with
 * them. Where that does not show, they return undefined, and the line cannot be an example.
 */

/** The first address of a request's forwarding list. If the line has it twice, it does not show which one counted. */
export function firstForwarded({ forwardedFor, extra }: Fields, line: ByteString): string | undefined {
  const [first, ...others] = hopsIn(forwardedFor.value ?? '');
  const isSingle = line.indexOf(first) === line.lastIndexOf(first) && !others.includes(first);
  // With a header that names the client, it matters whether the first address is a proxy's.
  return isSingle && !clientHeaders(extra) ? first : undefined;
}

/** What becomes of the numbers and ids among a line's further fields. */
export interface NumberFates {
  /** Their names in `extra`. */
  readonly names: readonly string[];
  /** The index of the one that is the request's duration in seconds, or -1. It has no name. */
  readonly duration: number;
}

/** Any digits will do that a line is unlikely to have. */
const PROBE = 739_100;

/** Reads the line once more with other numbers at these places, and looks where each of them ends up. */
export function numberFates(
  format: ChosenFormat,
  state: StreamState,
  line: ByteString,
  places: readonly (readonly [start: number, end: number])[],
): NumberFates | undefined {
  if (places.length === 0) return { names: [], duration: -1 };
  const probes = places.map(([start, end], i) => line.slice(start, end).replace(/^\d+|^/, String(PROBE + i)));
  const pieces = places.map(([start], i) => line.slice(places[i - 1]?.[1] ?? 0, start) + probes[i]);
  const text = asBytes(pieces.join('') + line.slice(places[places.length - 1][1]));
  const fields = tryLine(format, { text, time: undefined }, state)?.fields;
  const names = probes.map((probe) => fields?.extra.find(([, value]) => value === probe)?.[0]);
  const duration = probes.findIndex((probe) => Math.round(Number(probe) * 1e6) === fields?.duration);
  const isKnown = names.every((name, i) => (name === undefined) === (i === duration));
  return isKnown ? { names: names.filter((name) => name !== undefined), duration } : undefined;
}
