import type { Options } from '../options/option.js';
import type { Invocation } from './invocation.js';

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
