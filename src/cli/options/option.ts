import { OUTPUT_FORMATS } from '../../output/format.js';

export interface Option {
  /** A `list` may be repeated. A `count` is a whole number from 0. */
  readonly type: 'text' | 'list' | 'count' | 'switch';
  readonly about: string;
  /** The heading that it stands under in the help. */
  readonly group?: string;
  /** Only `--help --all` shows it. */
  readonly hidden?: boolean;
  /** Names that people try in its place. The error for one of them suggests this option. */
  readonly guesses?: readonly string[];
  readonly choices?: readonly string[];
  /** The config file sets it only under the command's name. At the top, this key means another command's option. */
  readonly ownSection?: boolean;
}

export type Options = Readonly<Record<string, Option>>;

/** The options of every command. `formats` are its choices besides the usual ones. */
export function commonOptions(...formats: string[]): Options {
  return {
    format: { type: 'text', about: 'output format', choices: [...OUTPUT_FORMATS, ...formats], group: 'General' },
    output: { type: 'text', about: 'write to this file', group: 'General' },
    db: { type: 'text', about: 'database (default: LOGSIEVE_DB, else ./logsieve.db)', group: 'General' },
    config: { type: 'text', about: 'JSON file of options (default: LOGSIEVE_CONFIG)', group: 'General' },
    wait: {
      type: 'text',
      about: 'give up after waiting this long for another writer (default: 10m)',
      group: 'General',
      hidden: true,
    },
  };
}
