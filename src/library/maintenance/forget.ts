import { renewFindings, rulesFor } from '../../analysis/freshness.js';
import { linesOfSubject } from '../../ingest/identity/lines-of-subject.js';
import { TrustedProxies } from '../../net/forwarding.js';
import { boolean, checked, type Shape, texts } from '../../options.js';
import { Subject } from '../../parse/subject.js';
import { hasMaskedClients, storedTrustedProxies } from '../../store/chunks/chunk-options.js';
import { destinations } from '../../store/pushes/pushes.js';
import { eraseDeleted } from '../../store/removal/erase.js';
import { forgetLines, sourcesNaming } from '../../store/removal/forgetting.js';
import { closeReader, openReader } from '../../store/sessions/reader.js';
import { writing } from '../../store/sessions/session.js';
import type { Database } from '../../store/sqlite/database.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import { toByteString } from '../../text/bytes.js';
import { type CustomRule, type RuleSet, ruleSet } from '../../triage/rule-set.js';
import { databasePath, type LogsieveOptions } from '../source/settings.js';
import { WAIT } from './prune.js';

/** A request is erased if its client or its user is among these. */
export interface ForgetOptions extends WaitOptions {
  /** Addresses or networks, as in the filter. */
  readonly client?: string | readonly string[];
  readonly user?: string | readonly string[];
  /** Proxies whose word on the client is believed, besides the usual ones and those of the imports. */
  readonly trustedProxies?: readonly string[];
  /** Counts, and changes nothing. */
  readonly dryRun?: boolean;
}

export type ForgetResult = {
  readonly removed: number;
  /** The rejected lines that named them, and went too. */
  readonly rejected: number;
  /** The requests of others that name them in a URL, a proxy's list or another field. Those stay. */
  readonly mentions: number;
  /** Those of the mentions that may be their own, if there are any: an untrusted address says that it forwarded them. */
  readonly unverified?: { readonly requests: number; readonly senders: string[] };
};

const FORGET: Shape<ForgetOptions> = { client: texts, user: texts, trustedProxies: texts, dryRun: boolean, ...WAIT };

/** The database keeps the user's own rules, so it cannot go on with one that names the subject. */
function rulesWithout(subject: Subject, { definitions }: RuleSet, { onNote }: LogsieveOptions): RuleSet {
  const isNaming = ({ id, pattern, summary, reference }: CustomRule): boolean => {
    const plain = pattern.replace(/\\\.|\[\.\]/g, '.').replace(/\\b|[$^]/g, ' ');
    return subject.isNamedIn(toByteString([id, plain, summary, reference].join(' ')));
  };
  for (const { id } of definitions.filter(isNaming))
    onNote?.(`The database no longer has your rule "${id}", which names them. Take it out of the config file too.`);
  return ruleSet(definitions.filter((rule) => !isNaming(rule)));
}

export async function forgetRequests(settings: LogsieveOptions, given: ForgetOptions): Promise<ForgetResult> {
  const options = checked(FORGET, given);
  const clients = [options.client ?? []].flat().flatMap((value) => value.split(',').map((part) => part.trim()));
  const subject = new Subject(clients, [options.user ?? []].flat());
  const path = databasePath(settings);
  const find = (db: Database): [ReturnType<typeof linesOfSubject>, ForgetResult] => {
    const trusted = new TrustedProxies([...storedTrustedProxies(db), ...(options.trustedProxies ?? [])]);
    const lines = linesOfSubject(db, subject, trusted);
    if (clients.length > 0 && lines.requests.size === 0 && hasMaskedClients(db))
      settings.onNote?.('Addresses were stored with --anonymize, so only a whole /24 or /48 can match them.');
    const { requests, rejected, mentions, claims } = lines;
    const unverified = { requests: [...claims.values()].reduce((sum, n) => sum + n, 0), senders: [...claims.keys()] };
    return [
      lines,
      { removed: requests.size, rejected: rejected.size, mentions, ...(claims.size > 0 && { unverified }) },
    ];
  };
  if (options.dryRun) {
    const db = await openReader(path);
    try {
      return db.transaction(find)(db)[1];
    } finally {
      closeReader(db);
    }
  }
  return writing(path, options, (session) => {
    session.begin();
    const [lines, result] = find(session.db);
    forgetLines(session.db, lines, subject);
    for (const name of sourcesNaming(session.db, subject))
      settings.onNote?.(`Warning: the label or file name "${name}" names them, and stays.`);
    for (const server of destinations(session.db))
      settings.onNote?.(`What was pushed to ${server} stays there until the next "logsieve push".`);
    renewFindings(session, rulesWithout(subject, rulesFor(session.db, settings.rules), settings));
    // Even if nothing matched: an earlier attempt may have been cut short just here.
    eraseDeleted(session);
    return result;
  });
}
