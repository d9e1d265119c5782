import type { PathNotes } from '../parse/path-notes.js';
import { dropAudience } from '../store/audience/audience-days.js';
import { hasUnjudgedChunks } from '../store/findings/findings.js';
import { hasDueDays } from '../store/findings/site-days.js';
import type { WriteSession } from '../store/sessions/session.js';
import type { Database } from '../store/sqlite/database.js';
import { saveSetting, setting } from '../store/sqlite/settings.js';
import { type CustomRule, type RuleSet, ruleSet } from '../triage/rule-set.js';
import { charsetFor } from '../url/charset.js';
import { judgeAudience } from './audience/judge-audience.js';
import { type Redecoding, redecode } from './redecode.js';
import { rejudge } from './rejudge.js';
import { judgeDays } from './site/judge-days.js';
import { StoredTraffic } from './traffic/stored-traffic.js';

/*
 * Decoded text, findings and the audience are derived from the stored bytes, under settings that are stored with them. This module
 * alone decides when they are out of date, and renews them.
 */

/**
 * Returns the built-in rules plus the given custom rules. If none are given, it uses those that the database was last
 * judged with.
 */
export function rulesFor(db: Database, given: readonly CustomRule[] | undefined): RuleSet {
  return ruleSet(given ?? JSON.parse(setting(db, 'custom-rules') ?? '[]'));
}

/** The fallback charset given, or else the one that the stored text was last decoded with, if one was chosen. */
export function fallbackFor(db: Database, given: string | undefined): string | undefined {
  return given ?? setting(db, 'fallback');
}

/**
 * `stale` findings come from other rules or another release. Findings are `behind` if the site rules have not seen some
 * requests yet, because an import is running or was interrupted.
 */
export type Freshness = 'current' | 'behind' | 'stale';

export function isBehind(db: Database): boolean {
  return hasUnjudgedChunks(db) || hasDueDays(db);
}

export function findingsFreshness(db: Database, rules: RuleSet): Freshness {
  if (setting(db, 'rules') !== rules.fingerprint) return 'stale';
  return isBehind(db) ? 'behind' : 'current';
}

export interface Renewal {
  /** Judge every request again, even if the rules have not changed. */
  readonly fromScratch?: boolean;
  /** The notes that an import has already made of its paths. */
  readonly pathNotes?: PathNotes;
}

/** Makes the stored findings those that `rules` give, and renews the audience with them. */
export function renewUncommitted(
  session: WriteSession,
  rules: RuleSet,
  { fromScratch, pathNotes }: Renewal = {},
): void {
  const { db } = session;
  if (fromScratch || findingsFreshness(db, rules) === 'stale') {
    rejudge(session, rules);
    dropAudience(db);
    saveSetting(db, 'rules', rules.fingerprint);
  }
  const definitions = JSON.stringify(rules.definitions);
  if (setting(db, 'custom-rules') !== definitions) saveSetting(db, 'custom-rules', definitions);
  const traffic = new StoredTraffic(db, pathNotes);
  judgeAudience(traffic, judgeDays(session, rules, traffic));
}

/** Renews the findings and the audience, and commits. */
export function renewFindings(session: WriteSession, rules: RuleSet, renewal?: Renewal): void {
  renewUncommitted(session, rules, renewal);
  session.commit();
}

/** Decodes the stored bytes with other fallback charsets, and commits. Returns how many requests depend on them. */
export function renewDecoding(session: WriteSession, how: Redecoding, rules: RuleSet): number {
  session.begin();
  const count = redecode(session.db, how);
  if (how.fallback !== undefined && !how.only) saveSetting(session.db, 'fallback', charsetFor(how.fallback).name);
  // The site rules read the decoded paths.
  renewFindings(session, rules, { fromScratch: true });
  return count;
}
