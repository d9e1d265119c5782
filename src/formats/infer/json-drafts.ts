import { asBytes, type ByteString, toBuffer } from '../../text/bytes.js';
import { JSON_STRING } from '../match/escaping.js';
import { usualVariable } from '../match/json.js';
import { JsonScanner } from '../match/json-scan.js';
import { assignRoles, type Draft, type PriorKnowledge } from './assign.js';
import { Column } from './column.js';

/** A mapping is easier to read with the names of the `requests` view. */
const PLAIN_NAMES: Readonly<Record<string, string>> = {
  msec: 'time',
  time_local: 'time',
  time_iso8601: 'time',
  remote_addr: 'client',
  http_x_forwarded_for: 'forwarded_for',
  remote_user: 'user',
  request_method: 'method',
  request_uri: 'target',
  server_protocol: 'protocol',
  body_bytes_sent: 'bytes',
  request_time: 'duration_s',
  http_referer: 'referer',
  http_user_agent: 'user_agent',
};

type Entry = Map<string, string>;

const BRACKETED_TIME = /^\[(\d.{8,12}\d:\d\d:\d\d[^\]]*)\]$/;

const scanner = new JsonScanner();

function entryOf(line: ByteString): Entry | undefined {
  const paths = scanner.scan(line)?.paths();
  const valueAt = (i: number): string =>
    scanner.starts[i] < 0 ? '' : JSON_STRING.undo(line.slice(scanner.starts[i], scanner.ends[i]));
  // If a key occurs twice, the parser takes the first value.
  return paths && new Map(paths.map((path) => [path, valueAt(paths.indexOf(path))]));
}

function draftOf(entries: readonly Entry[], prior: PriorKnowledge): Draft {
  // A mapping has no way to write a key with a comma.
  const keys = [...new Set(entries.flatMap((entry) => [...entry.keys()]))].filter((key) => /^[^,\0-\x1f]+$/.test(key));
  const columns = keys.map(
    (key) =>
      new Column(
        entries.map((entry) => entry.get(key)?.replace(BRACKETED_TIME, '$1') ?? ''),
        key,
      ),
  );
  const roles = assignRoles(columns, false, prior);
  const pairs = columns.flatMap((column) => {
    const key = column.name ?? '';
    const variable = roles.variables.get(column);
    // nginx's own `uri` is decoded, which the flags must know.
    if (variable)
      return `${variable === 'request_uri' && key === 'uri' ? key : (PLAIN_NAMES[variable] ?? variable)}=${key}`;
    // A mapping trusts usual names by default, so a key that inference rejected must be sent to `extra` explicitly.
    const isPassedOver = column.hint?.role === 'client' && roles.of('forwarded')?.is('address') && !roles.of('client');
    return usualVariable(key) && (isPassedOver || !column.is('absent')) ? `extra=${key}` : [];
  });
  return { format: `json:${toBuffer(asBytes(pairs.join())).toString()}`, roles, open: [] };
}

/** The ways in which JSON lines could be mapped. The first line is the one that must be read. */
export function jsonDrafts(lines: readonly ByteString[], prior: PriorKnowledge): Draft[] {
  const [first, ...others] = lines.map(entryOf);
  if (!first) return [];
  const shared = (entry: Entry): number => [...entry.keys()].filter((key) => first.has(key)).length;
  const entries = [first, ...others.filter((entry) => entry !== undefined)];
  const similar = entries.filter(
    (entry) => shared(entry) >= 0.7 * Math.min(first.size, entry.size) && shared(entry) >= 0.5 * first.size,
  );
  const same = similar.filter((entry) => entry.size === first.size && shared(entry) === first.size);
  return (same.length < similar.length ? [similar, same] : [similar]).map((group) => draftOf(group, prior));
}
