import { renewFindings, rulesFor } from '../../analysis/freshness.js';
import { type Redacted, redact } from '../../analysis/redact.js';
import { UsageError } from '../../errors.js';
import { boolean, checked, type Shape, texts } from '../../options.js';
import { Privacy, type PrivacyOptions } from '../../parse/privacy.js';
import { notePrivacy } from '../../store/chunks/chunk-options.js';
import { rememberForAll } from '../../store/chunks/label-privacy.js';
import { requestPurge } from '../../store/pushes/pushes.js';
import { eraseDeleted } from '../../store/removal/erase.js';
import { writing } from '../../store/sessions/session.js';
import type { WaitOptions } from '../../store/sqlite/waiting.js';
import { databasePath, type LogsieveOptions } from '../source/settings.js';
import { WAIT } from './prune.js';

/** The options mean what they mean for an import. With none, secrets are blanked. */
export interface RedactOptions extends PrivacyOptions, WaitOptions {
  /** Counts what would change, and changes nothing. */
  readonly dryRun?: boolean;
}

/** `erased` is false after a dry run, which leaves the old bytes in the files. */
export type RedactResult = Redacted & { readonly erased: boolean };

const REDACT: Shape<RedactOptions> = {
  anonymize: boolean,
  redactParams: texts,
  keepSecrets: boolean,
  dryRun: boolean,
  ...WAIT,
};

export async function redactStored(settings: LogsieveOptions, given?: RedactOptions): Promise<RedactResult> {
  const { anonymize, redactParams, keepSecrets, dryRun, ...waiting } = checked(REDACT, given);
  const privacy = { anonymize, redactParams, keepSecrets };
  if (keepSecrets && !new Privacy(privacy).hidesMore)
    throw new UsageError('With --keep-secrets, say what to take out: --redact-param NAME, --anonymize, or both.');
  return writing(databasePath(settings), waiting, (session) => {
    const rules = rulesFor(session.db, settings.rules);
    session.begin();
    const redacted = redact(session.db, new Privacy(privacy));
    if (dryRun) {
      session.rollBack();
      return { ...redacted, erased: false };
    }
    notePrivacy(session.db, privacy);
    rememberForAll(session.db, privacy);
    if (redacted.requests > 0) requestPurge(session.db);
    renewFindings(session, rules, { fromScratch: redacted.requests > 0 });
    // Even if nothing changed now: an earlier run may have been killed before it got here.
    eraseDeleted(session);
    return { ...redacted, erased: true };
  });
}
