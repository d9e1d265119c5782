import { NO_DEFAULT_PROXIES } from '../../net/forwarding.js';
import { checkedParseOptions, type ParseOptions } from '../../parse/options.js';
import type { PrivacyOptions } from '../../parse/privacy.js';
import { column, type Database, run, scalar } from '../sqlite/database.js';

/**
 * The options that a chunk's requests were read with. The fallback charset is not among them: `redecode` changes that.
 */
export interface ChunkOptions extends ParseOptions {
  /** The options may be incomplete: release 1.0 stored the chunk, or its parts were read with different options. */
  readonly uncertain?: true;
}

function redactedNames({ redactParams }: PrivacyOptions): string[] {
  return (redactParams || []).map((name) => name.toLowerCase()).filter(Boolean);
}

/** Serialises options for storing. Equivalent options give the same text. */
export function optionsText(options: ChunkOptions): string {
  const entries = Object.entries({ ...options, redactParams: redactedNames(options) })
    .map(([name, value]) => [name, Array.isArray(value) ? [...new Set(value)].sort() : value] as const)
    .filter(([name, value]) => !name.startsWith('fallback') && (Array.isArray(value) ? value.length > 0 : value))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify(Object.fromEntries(entries));
}

/** Like `optionsText`, for the options of a whole import, of which it keeps those that affect parsing. */
export function importOptionsText(options: ParseOptions): string {
  return optionsText(checkedParseOptions(options));
}

/** Returns a chunk's options. For an uncertain chunk, the format that was tried last is the best guess. */
export function optionsOf(chunk: { readonly options: string; readonly read_as: string }): ChunkOptions {
  const options: ChunkOptions = JSON.parse(chunk.options);
  return options.uncertain && chunk.read_as.length > 1 ? { ...options, logFormat: chunk.read_as } : options;
}

/** Returns `options` extended to hide everything that `more` hides. */
export function withPrivacy<Options extends PrivacyOptions>(options: Options, more: PrivacyOptions): Options {
  return {
    ...options,
    anonymize: options.anonymize || more.anonymize,
    redactParams: [...redactedNames(options), ...redactedNames(more)],
  };
}

/** The options of a chunk of which some requests were read with `earlier` and others with `later`. */
export function mixedOptions(earlier: string, later: string): string {
  if (earlier === later) return earlier;
  const [first, second]: ChunkOptions[] = [JSON.parse(earlier), JSON.parse(later)];
  return optionsText({
    ...withPrivacy(first, second),
    keepSecrets: first.keepSecrets || second.keepSecrets,
    uncertain: true,
  });
}

/** Returns what `had` hides and `now` would reveal, or undefined if there is nothing. */
export function lostPrivacy(had: PrivacyOptions, now: PrivacyOptions): PrivacyOptions | undefined {
  const kept = new Set(redactedNames(now));
  const redactParams = redactedNames(had).filter((name) => !kept.has(name));
  const anonymize = had.anonymize && !now.anonymize;
  return anonymize || redactParams.length > 0 ? { anonymize, redactParams } : undefined;
}

/** Records that these privacy options were applied to everything stored, so that a later `--reread` keeps to them. */
export function notePrivacy(db: Database, privacy: PrivacyOptions): void {
  for (const text of column<string>(db, 'SELECT DISTINCT options FROM chunks')) {
    const options: ChunkOptions = JSON.parse(text);
    const keepSecrets = options.keepSecrets && privacy.keepSecrets;
    run(
      db,
      'UPDATE chunks SET options = ? WHERE options = ?',
      optionsText({ ...withPrivacy(options, privacy), keepSecrets }),
      text,
    );
  }
}

/** Whether any lines were stored with `--keep-secrets`, as all those of releases 1.0 and 1.1 were. */
export function wereSecretsKept(db: Database): boolean {
  return scalar(db, "SELECT EXISTS (SELECT 1 FROM chunks WHERE options ->> '$.keepSecrets')") === 1;
}

/** Whether any requests are known to have been stored with `--anonymize`. */
export function hasMaskedClients(db: Database): boolean {
  return scalar(db, "SELECT EXISTS (SELECT 1 FROM chunks WHERE requests > 0 AND options ->> '$.anonymize')") === 1;
}

/** The networks that any import was told to trust. */
export function storedTrustedProxies(db: Database): string[] {
  const all = column<string>(db, 'SELECT DISTINCT options FROM chunks');
  const words = all.flatMap((text): readonly string[] => (JSON.parse(text) as ChunkOptions).trustedProxies ?? []);
  return words.filter((word) => word !== NO_DEFAULT_PROXIES);
}
