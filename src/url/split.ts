import type { ByteString } from '../text/bytes.js';

export type Place = 'path' | 'name' | 'value';

/** A piece of a target that is decoded on its own. */
export interface Component {
  readonly place: Place;
  readonly raw: ByteString;
  /** The separator in front of it, or `''` for the first. */
  readonly separator: string;
}

export interface Origin<Part extends string = ByteString> {
  readonly scheme: Part;
  readonly authority: Part;
  /** The length of `scheme://authority`. */
  readonly length: number;
}

/** The leading `scheme://authority` of an absolute target. Bytes give bytes, and text gives text. */
export function originOf(target: ByteString): Origin | undefined;
export function originOf(target: string): Origin<string> | undefined;
export function originOf(target: string): Origin<string> | undefined {
  if (target.charCodeAt(0) === 0x2f) return undefined;
  const found = /^([a-z][a-z\d+.-]*):\/\/([^/?]*)/i.exec(target);
  return found ? { scheme: found[1], authority: found[2], length: found[0].length } : undefined;
}

/** The host of an authority or Host header, in lower case and without credentials, and its port. */
export function hostAndPort(authority: ByteString): { host: ByteString; port: string | undefined };
export function hostAndPort(authority: string): { host: string; port: string | undefined };
export function hostAndPort(authority: string): { host: string; port: string | undefined } {
  const rest = authority.slice(authority.lastIndexOf('@') + 1).replace(/[A-Z]+/g, (upper) => upper.toLowerCase());
  const found = /^(\[[^\]]*\]|[^:]*):(\d*)$/.exec(rest);
  return { host: found ? found[1] : rest, port: found?.[2] || undefined };
}

/** Cuts a target at its first `?`. The first part keeps any `scheme://authority`. */
export function cutQuery(target: ByteString): [ByteString, ByteString | undefined] {
  const mark = target.indexOf('?');
  return mark < 0 ? [target, undefined] : [target.slice(0, mark), target.slice(mark + 1)];
}

export function pathComponents(path: ByteString): Component[] {
  return path.split('/').map((raw, i) => ({ place: 'path', raw, separator: i === 0 ? '' : '/' }));
}

export function queryComponents(query: ByteString): Component[] {
  const components: Component[] = [];
  for (const pair of query.split('&')) {
    const equals = pair.indexOf('=');
    const name = equals < 0 ? pair : pair.slice(0, equals);
    components.push({ place: 'name', raw: name, separator: components.length === 0 ? '' : '&' });
    if (equals >= 0) components.push({ place: 'value', raw: pair.slice(equals + 1), separator: '=' });
  }
  return components;
}
