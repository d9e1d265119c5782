import type { Obstacle } from '../../audience/obstacles.js';
import type { Reason } from '../../audience/reasons.js';
import { mayBePageView, type Step } from '../../audience/steps.js';
import { VIEW } from '../../audience/views.js';
import { verdictId } from '../../store/audience/verdicts.js';
import type { Database } from '../../store/sqlite/database.js';

/** Whether a request may be a page view that an obstacle hides. Scanners fetch the bare pages of unused hosts, unlinked. */
function isHiddenView(step: Step, obstacle: Obstacle | undefined): boolean {
  return mayBePageView(step) && (obstacle !== 'no-assets' || step.referer !== undefined);
}

/** The rows of `verdicts` for one reason and obstacle. Each is made only once a request has it. */
export class VerdictIds {
  readonly #db: Database;
  readonly #reason: Reason;
  readonly #obstacle: Obstacle | undefined;
  readonly #byView = Object.values(VIEW).map(() => 0);

  constructor(db: Database, reason: Reason, obstacle: Obstacle | undefined) {
    this.#db = db;
    this.#reason = reason;
    this.#obstacle = obstacle;
  }

  of(view: number): number {
    this.#byView[view] ||= verdictId(this.#db, this.#reason, this.#obstacle, view);
    return this.#byView[view];
  }

  /** The id for a step that is no page view of a visit. */
  withoutVisit(step: Step): number {
    return this.of(this.#reason === 'cannot-tell' && isHiddenView(step, this.#obstacle) ? VIEW.hidden : VIEW.none);
  }
}
