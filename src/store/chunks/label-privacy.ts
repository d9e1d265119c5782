import type { PrivacyOptions } from '../../parse/privacy.js';
import { all, column, type Database } from '../sqlite/database.js';
import { type SettingName, saveSetting, setting } from '../sqlite/settings.js';
import { optionsText, withPrivacy } from './chunk-options.js';

/*
 * Each label remembers its privacy options, so that later imports hide the same things. `--keep-secrets` is never
 * remembered.
 */

function textOf({ anonymize, redactParams }: PrivacyOptions): string {
  return optionsText({ anonymize, redactParams });
}

export function rememberedPrivacy(db: Database, label: string): PrivacyOptions {
  return JSON.parse(setting(db, `privacy:${label}`) ?? setting(db, 'privacy') ?? '{}');
}

export function rememberPrivacy(db: Database, label: string, privacy: PrivacyOptions): void {
  if (textOf(privacy) !== textOf(rememberedPrivacy(db, label))) saveSetting(db, `privacy:${label}`, textOf(privacy));
}

/** Adds these privacy options to every label, and to the default for new labels. */
export function rememberForAll(db: Database, privacy: PrivacyOptions): void {
  for (const name of [
    'privacy' as const,
    ...column<SettingName>(db, "SELECT name FROM settings WHERE name GLOB 'privacy:*'"),
  ])
    saveSetting(db, name, textOf(withPrivacy(JSON.parse(setting(db, name) ?? '{}'), privacy)));
}

/**
 * Lists the labels' privacy options for `status`. The row without a label is the default. A label that hides nothing is
 * listed only if the default hides something.
 */
export function privacyByLabel(db: Database): { label: string | null; anonymize: string; redact_params: string }[] {
  const sql = "SELECT name, value FROM settings WHERE name GLOB 'privacy*' ORDER BY name";
  const isDefaultEmpty = (setting(db, 'privacy') ?? '{}') === '{}';
  return all<{ name: string; value: string }>(db, sql)
    .filter(({ value }) => value !== '{}' || !isDefaultEmpty)
    .map(({ name, value }) => {
      const { anonymize, redactParams }: PrivacyOptions = JSON.parse(value);
      const label = name === 'privacy' ? null : name.slice('privacy:'.length);
      return { label, anonymize: anonymize ? 'yes' : 'no', redact_params: (redactParams || []).join() };
    });
}
