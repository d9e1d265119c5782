import type { LogsieveOptions } from '../../library/source/settings.js';
import type { BlockListOptions } from '../../reports/blocking/block-list.js';
import type { Suppression } from '../../reports/triage/finding-filters.js';

/** What a server shows. It is fixed when the server starts, and no request can change it. It can be sent as JSON. */
export interface Source {
  readonly settings: Omit<LogsieveOptions, 'onNote' | 'from'>;
  readonly suppress: readonly Suppression[];
  /** What the block list leaves out besides the built-in ranges. */
  readonly neverBlocked: BlockListOptions;
  /** What to call it on the screen. */
  readonly name: string;
  /** The options with which a command reads the same requests, from any directory. */
  readonly commandOptions: readonly string[];
  /** Whether this server imports lines as they come, others may, or nothing will ever be added. */
  readonly growth: 'following' | 'possible' | 'none';
}
