import { OUTPUT_FORMATS } from '../../output/format.js';
import type { Invocation } from './invocation.js';

export interface Option {
  /** A `list` may be repeated. A `count` is a whole number from 0. */
  readonly type: 'text' | 'list' | 'count' | 'switch';
  readonly about: string;
  /** The heading that it stands under in the help. */
  readonly group?: string;
  readonly hidden?: boolean;
  readonly choices?: readonly string[];
  /** A key of this name at the top of the config file is meant for other commands, and does not set it. */
  readonly ownSection?: boolean;
}

export type Options = Readonly<Record<string, Option>>;

/** What a file in `commands/` exports. It loads SQLite only inside `run`, so that help stays quick. */
export interface Command {
  /** How its arguments are written, such as `PATH...`. Without this it takes none. */
  readonly operands?: string;
  readonly options: Options;
  /** What follows `logsieve`, and what it is for. */
  readonly examples: readonly (readonly [string, string])[];
  /** More help, shown after the options. */
  readonly notes?: string;
  /** Resolves to the exit code, or to nothing for 0. */
  run(invocation: Invocation): Promise<number | undefined>;
}

export const EXIT = { failed: 1, usage: 2, threshold: 3 } as const;

/** The commands, each with a file of the same name in `commands/`. */
export const COMMANDS: Readonly<Record<string, string>> = {
  import: 'Add the new requests in access logs',
  report: 'The overview, in the terminal or as a web page',
  serve: 'Explore the requests in a browser',
  top: 'The most frequent values of any dimensions',
  timeline: 'Requests over time',
  changes: 'One period against another, and the causes of the change',
  requests: 'Single requests, in time order',
  triage: 'Suspicious requests, worst first',
  check: 'Test measures against limits, for alerts',
  original: "Find requests' own lines in the logs at hand",
  investigate: "One client's story",
  watch: 'Rate, errors, top values and findings, live',
  decode: 'Explain a URL; needs no database',
  query: 'Run read-only SQL on the views',
  schema: 'List the views, columns and functions for query',
  formats: 'List the log formats that import knows',
  rules: 'List the triage rules',
  status: 'What is stored, and the import runs',
  undo: 'Take back one import run',
  prune: 'Delete old requests and free their space',
  redact: 'Blank secrets, or mask addresses, in what is stored',
  forget: "Erase one client's or user's requests for good",
  redecode: 'Decode stored URLs with another fallback charset',
  verify: 'Check the database for damage, and repair it',
  backup: 'Write one whole copy of the database, at any time',
  export: 'Write requests as Parquet, JSON lines or CSV',
  push: 'Send new requests to ClickHouse',
};

export async function loadCommand(name: string): Promise<Command> {
  const module: { command: Command } = await import(`../commands/${name}.js`);
  return module.command;
}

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
