import { renewFindings, rulesFor } from '../../analysis/freshness.js';
import { type Redacted, redact } from '../../analysis/redact.js';
import { UsageError } from '../../errors.js';
import { boolean, checked, type Given, texts } from '../../options.js';
import { Privacy } from '../../parse/privacy.js';
import { notePrivacy } from '../../store/chunks/chunk-options.js';
import { rememberForAll } from '../../store/chunks/label-privacy.js';
import { requestPurge } from '../../store/pushes/pushes.js';
import { eraseDeleted } from '../../store/removal/erase.js';
import { writing } from '../../store/sessions/session.js';
import { databasePath, type Settings, WAIT } from '../source/settings.js';

const REDACT = {
  /** Masks addresses to /24 or /48 wherever they appear. */
  anonymize: boolean,
  /** Parameters whose values are blanked, besides secrets. */
  redactParams: texts,
  /** Leaves passwords and tokens, and takes out only what the other options name. */
  keepSecrets: boolean,
  /** Counts what would change, and changes nothing. */
  dryRun: boolean,
  ...WAIT,
};

export type RedactOptions = Given<typeof REDACT>;

/** `erased` is false after a dry run, which leaves the old bytes in the files. */
export type RedactResult = Redacted & { readonly erased: boolean };

export async function redactStored(settings: Settings, given?: RedactOptions): Promise<RedactResult> {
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
    // Erase even if nothing changed now, because an earlier run may have been killed before this step.
    eraseDeleted(session);
    return { ...redacted, erased: true };
  });
}
