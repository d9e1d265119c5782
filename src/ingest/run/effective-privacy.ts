import type { PrivacyOptions } from '../../parse/privacy.js';
import { lostPrivacy, withPrivacy } from '../../store/chunks/chunk-options.js';
import { asFlags } from '../storing/option-mismatches.js';

/** The privacy options of an import: the given ones, plus those remembered for its label unless they are turned off. */
export function effectivePrivacy(
  remembered: PrivacyOptions,
  given: PrivacyOptions,
): { privacy: PrivacyOptions; notes: string[] } {
  const kept = {
    anonymize: given.anonymize !== false && remembered.anonymize,
    redactParams: given.redactParams !== false && remembered.redactParams,
  };
  const { anonymize, redactParams } = withPrivacy(given, kept);
  const [added, ended] = [lostPrivacy(kept, given), lostPrivacy(remembered, kept)];
  const notes: string[] = [];
  if (added) {
    const undo = [added.anonymize && '--no-anonymize', (added.redactParams || []).length > 0 && '--no-redact-param'];
    notes.push(
      `Read with ${asFlags(added)}, as was asked before. To end that, give ${undo.filter(Boolean).join(' or ')}.`,
    );
  }
  if (ended) notes.push(`From now on, lines are read without ${asFlags(ended)}.`);
  return { privacy: { anonymize: anonymize || undefined, redactParams }, notes };
}
