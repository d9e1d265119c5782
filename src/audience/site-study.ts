import { BackgroundCalls } from './background-calls.js';
import { type Conduct, conductOf, isLoadedAsset, isReferredByPage, type Reading, signsOf } from './conduct.js';
import { type Habits, noHabits, tally } from './habits.js';
import { PathTally } from './path-tally.js';
import { type Addresses, ProxyStudy } from './proxy-study.js';
import { SparsePages } from './sparse-pages.js';
import { mayBePageView, type Step, type Trail, type WasPerson } from './steps.js';

/** Beyond this, a page is rich however many more assets it has. */
const MOST_ASSETS = 40;
/** An asset that no more than this share of the loaders load is rare. */
const RARE_SHARE = 0.2;

/** Nothing is known of the site yet. */
const AT_FIRST_SIGHT: Reading = { isBackground: () => false, isUsualCall: () => true, acceptsBare: true };

/** Learns the habits of one site's browsers from one day. */
export class SiteStudy {
  readonly calls = new BackgroundCalls();
  readonly sparsePages = new SparsePages();
  readonly #proxies = new ProxyStudy();
  readonly #habits = noHabits();
  readonly #names = new Set<number>();
  readonly #loadersByAsset = new PathTally();
  /** By asset, the number of its latest loader. */
  readonly #lastLoader = new PathTally();

  /** The trail must be that of a browser's agent. */
  learn(trail: Trail, wasPerson: WasPerson): void {
    const conduct = conductOf(trail.steps, AT_FIRST_SIGHT);
    const { firstPage } = conduct;
    if (!firstPage || conduct.robots === 'first') return;
    const habits = this.#habits;
    habits.browsers++;
    if (firstPage.referer && !isReferredByPage(firstPage)) {
      tally(habits.linked, signsOf(conduct));
      if (conduct.followedLink) tally(habits.readers, signsOf(conduct));
    }
    this.#proxies.learn(trail, firstPage, conduct.assets > 0);
    this.sparsePages.learn(conduct);
    if (conduct.assets > 0 || (trail.steps.length > 1 && wasPerson(trail))) this.calls.learn(trail);
    if (conduct.assets === 0) return;
    this.#learnFromLoader(trail, conduct);
    this.#learnAssets(trail, firstPage);
  }

  /** Whether an asset belongs to few pages, unlike the logo. A quiet day cannot show that. */
  isRare(path: number): boolean {
    return this.#loadersByAsset.get(path) <= RARE_SHARE * this.#habits.loaders;
  }

  habits(addresses: Addresses): Habits {
    const proxies = this.#proxies.habits(this.#habits.browsers, addresses);
    return { ...this.#habits, ...proxies, names: [...this.#names].sort() };
  }

  #learnFromLoader({ agent }: Trail, { referredAssets, isHttp1, hasCalled, kinds, assets }: Conduct): void {
    const habits = this.#habits;
    habits.loaders++;
    if (referredAssets > 0) habits.referring++;
    if (!isHttp1) habits.modern++;
    if (hasCalled) habits.calling++;
    tally(habits.kinds, kinds);
    tally(habits.assets, Math.min(assets, MOST_ASSETS));
    if (agent.year !== undefined) tally(habits.years, Math.round(agent.year));
  }

  #learnAssets({ steps }: Trail, firstPage: Step): void {
    const habits = this.#habits;
    let pages: Set<number> | undefined;
    for (const step of steps) {
      if (!isLoadedAsset(step)) continue;
      if (this.#lastLoader.set(step.path, habits.loaders) !== habits.loaders)
        habits.sharing = Math.max(habits.sharing, this.#loadersByAsset.add(step.path, 1));
      if (!step.referer || !isReferredByPage(step) || this.#names.has(step.referer.site)) continue;
      // Referer spam names its own page on every request.
      if (step.referer.site === firstPage.referer?.site && step.refererPath === firstPage.refererPath) continue;
      // Other sites embed images too, but seldom a style, and their pages are not in this log.
      pages ??= new Set(steps.filter(mayBePageView).map(({ path }) => path));
      if (step.role === 'style' || pages.has(step.refererPath)) this.#names.add(step.referer.site);
    }
  }
}
