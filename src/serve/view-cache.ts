import type { Logsieve } from '../library/logsieve.js';
import type { RequestsView } from '../library/reporting/requests-view.js';
import type { Filters } from '../query/filters.js';

/*
 * The panels of a screen query one after another with the same filters, and applying a filter can cost more than the
 * counting. So a view stays open for a moment after each query, and is reused if nothing has been stored meanwhile. It
 * closes soon, because an open snapshot keeps deleted bytes on disk.
 */

const LINGER_MS = 150;
/** A view is not reused beyond this age, because relative times such as `1h` are fixed when it is opened. */
const OLDEST_MS = 5000;

interface Open {
  readonly view: RequestsView;
  readonly filters: string;
  readonly openedAt: number;
  readonly close: () => void;
}

export class ViewCache {
  readonly #core: Logsieve;
  readonly #isEnabled: boolean;
  #open: Open | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(core: Logsieve, isEnabled: boolean) {
    this.#core = core;
    this.#isEnabled = isEnabled;
  }

  async acquire(filters: Filters): Promise<RequestsView> {
    clearTimeout(this.#timer);
    if (this.#open && (await this.#canReuse(this.#open, filters))) return this.#open.view;
    this.#close();
    this.#open = await new Promise<Open>((resolve, reject) => {
      const hold = (view: RequestsView): Promise<void> =>
        new Promise((close) => resolve({ view, close, filters: JSON.stringify(filters), openedAt: Date.now() }));
      this.#core.read({ filters }, hold).catch(reject);
    });
    return this.#open.view;
  }

  /** Call this when a query is answered. The view closes unless another query follows soon. */
  release(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#close(), LINGER_MS);
  }

  async #canReuse(open: Open, filters: Filters): Promise<boolean> {
    return (
      this.#isEnabled &&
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
