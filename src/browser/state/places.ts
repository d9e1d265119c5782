/* How far each step of the history was scrolled. Browsers restore only the page's place, and before answers arrive. */

const SCROLLERS = ['html', '.scroller', '.panel.open .answer', '.story-drawer', '.campaign-drawer'];
/** Any of these means that the reader has taken over. */
const READER_EVENTS = ['wheel', 'keydown', 'pointerdown'];

const places = new Map<number, readonly number[]>();
let returning = new AbortController();

export function leavePlace(step: number): void {
  returning.abort();
  places.set(
    step,
    SCROLLERS.map((selector) => document.querySelector(selector)?.scrollTop ?? 0),
  );
}

/** Scrolls again after each change of the page, until the lists have grown long enough. */
export function returnToPlace(step: number): void {
  const tops = places.get(step) ?? [];
  const stop = new AbortController();
  returning = stop;
  const scroll = (): void => {
    if (stop.signal.aborted) return;
    const reached = SCROLLERS.map((selector, i) => {
      const [element, top] = [document.querySelector(selector), tops[i] ?? 0];
      element?.scrollTo({ top });
      return Math.abs((element?.scrollTop ?? 0) - top) < 1;
    });
    if (!reached.includes(false) && !document.querySelector('[aria-busy=true]')) stop.abort();
  };
  const observer = new MutationObserver(scroll);
  observer.observe(document.body, { childList: true, subtree: true, attributeFilter: ['aria-busy', 'style'] });
  stop.signal.addEventListener('abort', () => observer.disconnect());
  for (const name of READER_EVENTS) addEventListener(name, () => stop.abort(), { signal: stop.signal });
  requestAnimationFrame(scroll);
}
