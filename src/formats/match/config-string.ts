import { UsageError } from '../../errors.js';
import { asBytes, type ByteString, toByteString } from '../../text/bytes.js';
import { strftimePattern } from '../time/strftime.js';
import type { Template } from './template-steps.js';

/** Apache's mod_log_config directives, by the nginx variables that mean the same. */
const DIRECTIVES: Readonly<Record<string, string>> = {
  a: 'remote_addr',
  A: 'server_addr',
  b: 'body_bytes_sent',
  B: 'body_bytes_sent',
  D: 'duration_us',
  f: 'request_filename',
  h: 'remote_host',
  H: 'server_protocol',
  I: 'extra_request_length',
  k: 'connection_requests',
  l: 'ident',
  L: 'log_id',
  m: 'request_method',
  O: 'bytes_sent',
  p: 'server_port',
  P: 'pid',
  q: 'query',
  r: 'request',
  R: 'handler',
  s: 'original_status',
  S: 'bytes_transferred',
  T: 'duration_s',
  u: 'remote_user',
  U: 'document_uri',
  v: 'server_name',
  V: 'vhost',
  X: 'connection_status',
};

/**
 * Where Tomcat's AccessLogValve differs. Its %D changed from milliseconds to microseconds in 10.0, so it has no unit
 * here.
 */
const TOMCAT_DIRECTIVES: Readonly<Record<string, string>> = {
  ...DIRECTIVES,
  D: 'time_taken',
  F: 'time_to_commit',
  I: 'thread',
  s: 'status',
  S: 'session_id',
  U: 'request_uri',
};

/** Directives that take a name in braces, and the prefix that nginx gives such names. */
const NAMED: Readonly<Record<string, string>> = {
  i: 'http_',
  o: 'sent_http_',
  C: 'cookie_',
  e: '',
  n: '',
  x: '',
  c: '',
  r: '',
  s: 'session_',
};

function apacheVariable(
  whole: string,
  modifiers: string,
  argument: string | undefined,
  letter: string,
  directives: typeof DIRECTIVES,
): string {
  if (argument !== undefined && letter in NAMED) return NAMED[letter] + argument.toLowerCase().replaceAll('-', '_');
  if (letter === 's' && modifiers.includes('>')) return 'status';
  if (letter === 'T' && argument) return `duration_${argument}`;
  if (letter === 'a' && argument === 'c') return 'peer';
  if (letter === 'p' && argument === 'remote') return 'remote_port';
  if (letter === 'P' && argument && argument !== 'pid') return argument;
  if (letter.startsWith('^')) return (argument ?? letter.slice(1)).toLowerCase();
  if (letter in directives) return directives[letter];
  throw new UsageError(`${whole} is not an Apache log directive. Check the string against the server's LogFormat.`);
}

const TIME_WORDS: Readonly<Record<string, string>> = {
  sec: '%s',
  msec: '%s',
  usec: '%s',
  msec_frac: '%f',
  usec_frac: '%f',
};

// biome-ignore format: a table
const JAVA_LETTERS: Readonly<Record<string, string>> = {
  yyyy: '%Y', yy: '%y', MMMM: '%B', MMM: '%b', MM: '%m', dd: '%d', EEE: '%a', HH: '%H', hh: '%I', mm: '%M', ss: '%S',
  SSS: '%f', a: '%p', Z: '%z', X: '%z', XX: '%z', XXX: '%z', z: '%Z', zzz: '%Z',
};

/** Tomcat and Jetty take a time's pattern in Java's letters. */
function fromJava(pattern: string): string {
  if (pattern.includes('%')) return pattern;
  return pattern.replace(/'([^']*)'|([a-zA-Z])\2*/g, (run, text?: string) => text ?? JAVA_LETTERS[run] ?? run);
}

/** Apache builds one time from several directives, as in `%{%F %T}t.%{msec_frac}t %{%z}t`; this makes them one. */
function joinTimeDirectives(format: string): string {
  return format
    .replace(/%\{(?:begin:|end:)?([^}]*)\}t/g, (_, inner: string) => `%{${TIME_WORDS[inner] ?? fromJava(inner)}}t`)
    .replace(/%\{[^}]*\}t(?:[^%\w]{0,3}T?%\{[^}]*\}t)+/g, (run) => run.replace(/\}t([^%\w]{0,3}T?)%\{/g, '$1'));
}

function apacheTemplate(format: ByteString, directives: typeof DIRECTIVES): Template {
  const literals = [''];
  const fields: Template['fields'][number][] = [];
  const pieces = /%%|%([<>!\d,]*)(?:\{([^}]*)\})?[<>]?(\^[a-zA-Z]{2}|[a-zA-Z])|[^%]+|%/g;
  for (const [whole, modifiers, argument, letter] of joinTimeDirectives(format).matchAll(pieces)) {
    const bracketed = letter === 't' && !argument;
    if (!letter || bracketed) literals[literals.length - 1] += bracketed ? '[' : whole.replace('%%', '%');
    if (!letter) continue;
    if (letter === 't') fields.push({ name: 'time', timePattern: argument ? strftimePattern(argument) : undefined });
    else fields.push({ name: apacheVariable(whole, modifiers, argument, letter, directives) });
    literals.push(bracketed ? ']' : '');
  }
  return { literals: literals.map(asBytes), fields };
}

/** A template from nginx's `$name` and `${name}` notation, which the built-in formats use too. */
export function nginxTemplate(format: string): Template {
  const parts = toByteString(format).split(/\$(\{\w+\}|\w+)/);
  return {
    literals: parts.filter((_, i) => i % 2 === 0),
    fields: parts.filter((_, i) => i % 2 === 1).map((name) => ({ name: name.replace(/[{}]/g, '').toLowerCase() })),
  };
}

const QUOTED = String.raw`"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'`;

function unescapeConfig(text: string): string {
  return text.replace(/\\\r?\n|\\(["'\\t])/g, (_, character = '') => (character === 't' ? '\t' : character));
}

/** Returns the format inside a configuration file's quotes, or undefined if `text` is not quoted that way. */
function unquote(text: string): string | undefined {
  const piece = new RegExp(String.raw`(?:\s|#[^\n]*\n)*(${QUOTED})`, 'y');
  const pieces: string[] = [];
  let end = 0;
  for (let found = piece.exec(text); found; found = piece.exec(text)) {
    pieces.push(found[1].slice(1, -1));
    end = piece.lastIndex;
  }
  // `"$remote_addr" "$request"` is a format that quotes its fields, not two pieces of one.
  const quotesFields =
    pieces.length > 1 && text.startsWith('"') && !/;\s*$/.test(text) && pieces.every((inner) => !/\s/.test(inner));
  const nothingFollows = /^(?:\s*;|\s+[\w-]+)?\s*(?:#.*)?$/.test(text.slice(end).trimEnd());
  return pieces.length > 0 && nothingFollows && !quotesFields ? unescapeConfig(pieces.join('')) : undefined;
}

export interface ConfiguredFormat {
  readonly template: Template;
  /** nginx's `escape=` parameter. */
  readonly escape: string | undefined;
}

const XML_ENTITIES: Readonly<Record<string, string>> = { quot: '"', apos: "'", lt: '<', gt: '>', amp: '&' };

/** Reads an Apache LogFormat, an nginx log_format or a Tomcat pattern, with or without its directive and quoting. */
export function readConfigString(given: string): ConfiguredFormat {
  // Tomcat's pattern is an XML attribute.
  const pattern =
    /\bpattern="([^"]*%[^"]*)"/.exec(given)?.[1] ??
    (given.includes('&quot;') ? (unquote(given.trim()) ?? given) : undefined);
  if (pattern !== undefined) {
    const format = pattern.trim().replace(/&(\w+);/g, (whole, name: string) => XML_ENTITIES[name] ?? whole);
    return { template: apacheTemplate(toByteString(format), TOMCAT_DIRECTIVES), escape: undefined };
  }
  const directive =
    /^(?:LogFormat\s+|CustomLog\s+\S+\s+|(?:log_format\s+[\w.-]+\s+|[\w.-]+\s+(?=escape=|'))?(?:escape=(\w+)\s+)?)/i;
  const [prefix = '', escaping] = directive.exec(given.trim()) ?? [];
  const body = given.trim().slice(prefix.length);
  const format = (unquote(body) ?? unescapeConfig(body)).replace(/\\n$/, '').trim();
  const template = /\$[{\w]/.test(format) ? nginxTemplate(format) : apacheTemplate(toByteString(format), DIRECTIVES);
  return { template, escape: escaping };
}
