import { UsageError } from '../errors.js';
import { globToRegExp } from '../text/glob.js';
import { memoize } from '../text/memoize.js';
import { unknownName } from '../text/names.js';
import { type Charset, charsetFor } from '../url/charset.js';

/** The fallback charset of one site: the requests to a host, those under a label, or those with both. */
export interface SiteFallback {
  /** A name such as `example.ru`, or a glob such as `*.example.ru`. */
  readonly host?: string;
  readonly label?: string;
  readonly charset: string;
}

export interface FallbackOptions {
  /** The charset of URLs that are not UTF-8. By default `latin1`. */
  readonly fallback?: string;
  /** Other charsets for some sites. The first entry that fits a request is used. */
  readonly fallbacks?: readonly SiteFallback[];
}

const KEYS = ['host', 'label', 'charset'];
const EXAMPLE = '{"host": "example.ru", "charset": "windows-1251"}';
const CACHED_HOSTS = 10_000;

/** Throws a `UsageError` for an entry that could never match or has an unknown charset. */
export function checkSiteFallback(site: SiteFallback): void {
  const unknown = Object.keys(site ?? {}).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) throw unknownName('key in "fallbacks"', unknown, KEYS);
  const { host, label, charset } = site ?? {};
  if (typeof (host ?? label) !== 'string' || typeof (label ?? '') !== 'string' || typeof charset !== 'string')
    throw new UsageError(`Each entry of "fallbacks" needs a charset and a host or label, such as ${EXAMPLE}.`);
  if (host !== undefined && /^$|\/|^[^:]*:\d+$/.test(host))
    throw new UsageError(`"${host}" in "fallbacks" is no host. Give the name alone, as in ${EXAMPLE}.`);
  charsetFor(charset);
}

/** Finds the fallback charset of each host, for the requests of one label. */
export class Fallbacks {
  /** The charset for hosts that have no entry. */
  readonly usual: Charset;
  readonly #ofLabel: Charset | undefined;
  readonly #hosts: (readonly [pattern: RegExp, charset: Charset])[] = [];
  readonly #ofHost = memoize(CACHED_HOSTS, (host: string) => this.#hosts.find(([pattern]) => pattern.test(host))?.[1]);

  constructor({ fallback, fallbacks = [] }: FallbackOptions, label = '') {
    for (const site of fallbacks.filter((each) => (each.label ?? label) === label)) {
      const charset = charsetFor(site.charset);
      if (site.host === undefined) {
        this.#ofLabel = charset;
        break;
      }
      this.#hosts.push([new RegExp(globToRegExp(site.host), 'is'), charset]);
    }
    this.usual = this.#ofLabel ?? charsetFor(fallback);
  }

  get dependOnHost(): boolean {
    return this.#hosts.length > 0;
  }

  of(host: string | null): Charset {
    return this.listedFor(host) ?? this.usual;
  }

  /** The charset of the first entry that fits, if one does. */
  listedFor(host: string | null): Charset | undefined {
    return (host !== null && this.dependOnHost ? this.#ofHost(host) : undefined) ?? this.#ofLabel;
  }
}
