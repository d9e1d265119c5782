import { UsageError } from '../../errors.js';
import { FORMATS } from '../../formats/catalog/built-in.js';
import { InputError } from '../../input/input-error.js';
import { findSources, readSource } from '../../input/sources.js';
import { checked, checkedArgument, texts } from '../../options.js';
import { inspectLog, type LogInspection } from '../../parse/inspect-log.js';
import { PARSE } from '../../parse/option-schemas.js';
import { checkedParseOptions, type ParseOptions } from '../../parse/options.js';

export type FormatRow = {
  readonly name: string;
  readonly description: string;
  readonly checked_against: string;
  readonly aliases: readonly string[];
  readonly sample: string | undefined;
};

export function formatRows(): FormatRow[] {
  return FORMATS.map(({ name, description, checked, aliases = [], sample }) => ({
    name,
    description,
    checked_against: checked,
    aliases,
    sample: sample.at(-1),
  }));
}

export interface FileInspection extends LogInspection {
  readonly file: string;
  /** Why it cannot be opened or unpacked. */
  readonly problem: string | null;
}

const NOTHING_READ: LogInspection = {
  formats: [],
  requests: 0,
  rejected: 0,
  log_format: null,
  example: null,
  first_rejected: null,
  notes: [],
  warnings: [],
};

export async function inspectFiles(paths: string | readonly string[], given?: ParseOptions): Promise<FileInspection[]> {
  const options = checkedParseOptions(checked(PARSE, given));
  const sources = await findSources(checkedArgument(texts, paths, 'paths'));
  if (sources.length === 0) throw new UsageError('Name a log to look at.');
  const inspections: FileInspection[] = [];
  for (const source of sources) {
    try {
      inspections.push({ file: source.name, problem: null, ...(await inspectLog(readSource(source), options)) });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      inspections.push({ file: source.name, problem: error.message, ...NOTHING_READ });
    }
  }
  return inspections;
}
