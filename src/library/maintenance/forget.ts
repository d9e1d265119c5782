import { renewFindings, rulesFor } from '../../analysis/freshness.js';
import { linesOfSubject } from '../../ingest/identity/lines-of-subject.js';
import { TrustedProxies } from '../../net/forwarding.js';
import { boolean, checked, type Given, texts } from '../../options.js';
import { Subject } from '../../parse/subject.js';
import { hasMaskedClients, storedTrustedProxies } from '../../store/chunks/chunk-options.js';
import { destinations } from '../../store/pushes/pushes.js';
import { eraseDeleted } from '../../store/removal/erase.js';
import { forgetLines, sourcesNaming } from '../../store/removal/forgetting.js';
import { closeReader, openReader } from '../../store/sessions/reader.js';
import { writing } from '../../store/sessions/session.js';
import type { Database } from '../../store/sqlite/database.js';
import { toByteString } from '../../text/bytes.js';
import { type CustomRule, type RuleSet, ruleSet } from '../../triage/rule-set.js';
import { databasePath, type Settings, WAIT } from '../source/settings.js';

const FORGET = {
  /** Addresses or networks, as in the filter. */
  client: texts,
  user: texts,
  /** Proxies whose word on the client is believed, besides the usual ones and those of the imports. */
  trustedProxies: texts,
  /** Counts, and changes nothing. */
  dryRun: boolean,
  ...WAIT,
};

/** A request is erased if its client or its user is among these. */
export type ForgetOptions = Given<typeof FORGET>;

export type ForgetResult = {
  readonly removed: number;
  /** The rejected lines that named the person, which are erased too. */
  readonly rejected: number;
  /** Other people's requests that name the person in a URL, a proxy's list or another field. They stay. */
  readonly mentions: number;
  /** Mentions that may be the person's own requests, because an untrusted sender claims to have forwarded them. */
  readonly unverified?: { readonly requests: number; readonly senders: string[] };
};

/** Custom rules are stored in the database, so a rule that names the person must go too. */
function rulesWithout(subject: Subject, { definitions }: RuleSet, { onNote }: Settings): RuleSet {
  const isNaming = ({ id, pattern, summary, reference }: CustomRule): boolean => {
    const plain = pattern.replace(/\\\.|\[\.\]/g, '.').replace(/\\b|[$^]/g, ' ');
    return subject.isNamedIn(toByteString([id, plain, summary, reference].join(' ')));
  };
  for (const { id } of definitions.filter(isNaming))
    onNote?.(`The database no longer has your rule "${id}", which names them. Take it out of the config file too.`);
  return ruleSet(definitions.filter((rule) => !isNaming(rule)));
}

export async function forgetRequests(settings: Settings, given: ForgetOptions): Promise<ForgetResult> {
  const options = checked(FORGET, given);
  const clients = (options.client ?? []).flatMap((value) => value.split(',').map((part) => part.trim()));
  const subject = new Subject(clients, options.user ?? []);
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
    // Erase even if nothing matched now, because an earlier run may have been killed before this step.
    eraseDeleted(session);
    return result;
  });
}
