import type { ByteString } from '../../text/bytes.js';
import { precompiled } from '../../text/precompiled.js';
export const SEVERITIES = ['low', 'medium', 'high'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** 1 to 3, as severities are stored and sorted. */
export function severityRank(severity: Severity): number {
  return SEVERITIES.indexOf(severity) + 1;
}

/** The parts of a request that rules read. A query is read one parameter at a time. */
export const FIELDS = ['path', 'query', 'user-agent', 'referer', 'host'] as const;
export type Field = (typeof FIELDS)[number];

/** One view of one field, as a rule sees it. */
export interface Subject {
  readonly field: Field;
  /** The parameter's name in lower case, or `''`. */
  readonly name: string;
  /** Percent-decoded and in lower case. Bytes that are not UTF-8 are U+FFFD. */
  readonly text: string;
  /** The bytes behind a range of `text`, as the client spelled them. */
  spelling(start: number, end: number): ByteString;
  /** Whether a range of `text` came out of a disguise. */
  wasDisguised(start: number, end: number): boolean;
}

export interface Match {
  readonly start: number;
  readonly end: number;
  /** Ordinary traffic has this too, so the finding is `low`. */
  readonly weak?: boolean;
}

interface Described {
  readonly id: string;
  readonly severity: Severity;
  /** One sentence for the reader of a finding. */
  readonly summary: string;
  readonly reference: string;
}

interface Examples {
  /** Targets, whole request lines or `User-Agent:` headers that the rule must find at `medium` or above. */
  readonly hostile: readonly string[];
  /** Look-alikes that no rule may find at `medium` or above. */
  readonly innocent: readonly string[];
}

/** Reads some fields. Patterns bound every repeat, which keeps matching linear. */
export interface FieldRule extends Described, Examples {
  /** `text` rules get the folded text; `bytes` rules get the percent-decoded bytes in its place. */
  readonly kind: 'text' | 'bytes';
  readonly reads: readonly Field[];
  /** What the language under attack ignores, such as SQL comments. */
  readonly padding?: { readonly pattern: RegExp; readonly readAs: string };
  /** The rule can match a path of plain words. Rules without this flag are not run on such paths. */
  readonly namesFiles?: boolean;
  /** The site's history decides the severity of this rule's findings, so the site rules store them. */
  readonly needsSite?: boolean;
  match(subject: Subject): Match | undefined;
}

/** Reads a whole field as it was sent, where no other built-in rule has found an attack in it. */
export interface LastResortRule extends Described, Examples {
  readonly kind: 'last-resort';
  match(field: Field, raw: ByteString): Match | undefined;
}

export interface RequestFacts {
  /** The request field, when it is not HTTP, with unprintable bytes as `%XX`. */
  readonly junk?: string;
}

export interface RequestRule extends Described, Examples {
  readonly kind: 'request';
  match(facts: RequestFacts): 'strong' | 'weak' | undefined;
}

/** Needs the site's history, or the other requests of a client. */
export interface SiteRule extends Described {
  readonly kind: 'site';
}

export type Rule = FieldRule | LastResortRule | RequestRule | SiteRule;

/** The place of findings that follow from the site's history and a client's conduct, not from one value. */
export const CLIENT_PLACE = 'client';
/**
 * The prefix of an answer mark's place. If a request got a 2xx that was not the site's usual answer, each of its
 * findings is stored a second time as such a mark. Marks raise a finding in the ranking, and are never counted or
 * listed.
 */
export const ANSWERED_PLACE = 'answered:';

/** An id for a custom rule that asked for the built-in `id`. It is none of the ids in `taken`. */
export function unusedRuleId(id: string, taken: readonly string[]): string {
  let candidate = `custom-${id}`;
  for (let number = 2; taken.includes(candidate); number++) candidate = `custom-${id}-${number}`;
  return candidate;
}

/** One pattern that matches any of the given ones. */
export function anyOf(...patterns: string[]): RegExp {
  return new RegExp(patterns.join('|'));
}

export function find(pattern: RegExp, text: string, weak = false): Match | undefined {
  const found = precompiled(pattern).exec(text);
  return found ? { start: found.index, end: found.index + found[0].length, weak } : undefined;
}
