import { SECOND } from '../time/calendar.js';
import { isReferredByPage } from './conduct.js';
import { PathTally } from './path-tally.js';
import { isPageRole } from './roles.js';
import { isServed, type Step, type Trail } from './steps.js';

/** A script calls back as soon as its page has loaded. A reader takes longer to click. */
const PROMPT_MS = 3 * SECOND;
/** Crawlers follow links to an API too. A call is the pages' own if this share of the real browsers make it. */
const USUAL_CALL_SHARE = 0.1;

/**
 * Learns which paths of one site are called by scripts, although their names look like those of pages. Such a path
 * is asked for right after a page, or again and again from one page. Nobody arrives at it, and it refers to nothing.
 */
export class BackgroundCalls {
  /** By path: how many more of its requests looked like calls than like clicks. */
  readonly #scores = new PathTally();
  /** By path: how many browsers called it, or may have. */
  readonly #callers = new PathTally();
  /** By path: the number of the latest step that was served it. Steps are numbered from 1, through all the trails. */
  readonly #served = new PathTally();
  #steps = 0;
  #browsers = 0;

  /** The trail should be that of a real browser. */
  learn({ steps }: Trail): void {
    this.#browsers++;
    const first = this.#steps + 1;
    const own = (number: number): Step | undefined => (number >= first ? steps[number - first] : undefined);
    for (const step of steps) {
      const { path, refererPath } = step;
      const isReferred = isReferredByPage(step);
      this.#steps++;
      if (isReferred && refererPath !== path) this.#scores.set(refererPath, -Infinity);
      if (!(isPageRole(step.role) || step.role === 'call') || !isServed(step)) continue;
      const page = isReferred ? own(this.#served.get(refererPath)) : undefined;
      const before = own(this.#served.set(path, this.#steps));
      if (isReferred && !before) this.#callers.add(path, 1);
      const looksCalled = (page && step.time - page.time <= PROMPT_MS) || before?.refererPath === refererPath;
      const vote = !isReferred || refererPath === path ? -Infinity : looksCalled ? 1 : -1;
      if (step.role === 'page') this.#scores.add(path, vote);
    }
  }

  isUsual({ path }: Step): boolean {
    return this.#callers.get(path) > USUAL_CALL_SHARE * this.#browsers;
  }

  has(step: Step): boolean {
    return step.role === 'page' && isReferredByPage(step) && this.#scores.get(step.path) > 0;
  }
}
