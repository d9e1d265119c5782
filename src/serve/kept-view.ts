import type { Logsieve } from '../library/logsieve.js';
import type { RequestsView } from '../library/reporting/requests-view.js';
import type { Filters } from '../query/filters.js';

/*
 * The panels of a screen ask under the same filters, one right after another, and working out which values pass a filter
 * can cost more than counting. So a view stays open for a moment after each question, and serves the next if nothing
 * has been stored meanwhile. It must not stay for long, since an open snapshot keeps deleted bytes on disk.
 */

const LINGER_MS = 150;
/** Times such as `1h` are fixed when a view is opened. */
const OLDEST_MS = 5000;

interface Open {
  readonly view: RequestsView;
  readonly filters: string;
  readonly openedAt: number;
  readonly close: () => void;
}

export class KeptView {
  readonly #core: Logsieve;
  readonly #isWorthKeeping: boolean;
  #open: Open | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(core: Logsieve, isWorthKeeping: boolean) {
    this.#core = core;
    this.#isWorthKeeping = isWorthKeeping;
  }

  async take(filters: Filters): Promise<RequestsView> {
    clearTimeout(this.#timer);
    if (this.#open && (await this.#serves(this.#open, filters))) return this.#open.view;
    this.#close();
    this.#open = await new Promise<Open>((resolve, reject) => {
      const hold = (view: RequestsView): Promise<void> =>
        new Promise((close) => resolve({ view, close, filters: JSON.stringify(filters), openedAt: Date.now() }));
      this.#core.read({ filters }, hold).catch(reject);
    });
    return this.#open.view;
  }

  /** Says that the question is answered. */
  release(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#close(), LINGER_MS);
  }

  async #serves(open: Open, filters: Filters): Promise<boolean> {
    return (
      this.#isWorthKeeping &&
      open.filters === JSON.stringify(filters) &&
      Date.now() - open.openedAt < OLDEST_MS &&
      (await open.view.revision()) === (await this.#core.revision())
    );
  }

  #close(): void {
    this.#open?.close();
    this.#open = undefined;
  }
}
