import { SECOND } from '../time/calendar.js';
import { type Conduct, conductOf, IMAGE_BIT, isLoadedAsset, RICH_KINDS, SCRIPT_BIT, signsNeeded } from './conduct.js';
import { REASONS, type Reason } from './reasons.js';
import { isAssetRole } from './roles.js';
import type { SiteNorms } from './site-norms.js';
import type { Agent, Step, Trail, WasPerson } from './steps.js';

/*
 * Decides what a client is. Loading a page's assets speaks for a person, and doubts speak against one. With one doubt,
 * a client must have loaded a whole page. With two, it is no person whatever it loaded.
 */

/** Pages differ, so a whole page is this share of the usual number of assets. */
const WHOLE_PAGE_SHARE = 0.5;
/** In years behind the site's usual browser. Old phones and long-term releases are the first; few people the second. */
const AGE = { doubtful: 3, ancient: 5 };
/** An editor may open this many pages in a day. */
const MANY_PAGES = 200;
/** Nobody keeps up this pace for so long. */
const RACE = { pages: 40, msPerPage: 3 * SECOND };
/** One suspicious request among a crawler's hundreds is a bad link, and a person may search for anything once or twice. */
const HOSTILE = { share: 0.2, leastOfPerson: 3, always: 20 };

function doubtsAbout({ agent }: Trail, { robots, pages, readingMs, isHttp1 }: Conduct, norms: SiteNorms): Reason[] {
  const age = agent.year === undefined || norms.year === undefined ? 0 : norms.year - agent.year;
  const isRacing = pages >= RACE.pages && readingMs < pages * RACE.msPerPage;
  const doubts: Reason[] = [];
  if (robots) doubts.push('read-robots');
  if (robots === 'first') doubts.push('read-robots');
  if (age >= AGE.doubtful) doubts.push('old-browser');
  if (age >= AGE.ancient) doubts.push('old-browser');
  if (pages >= MANY_PAGES) doubts.push('many-pages');
  if (isRacing) doubts.push('many-pages', 'many-pages');
  if (isHttp1 && norms.speaksHttp2) doubts.push('old-protocol');
  return doubts;
}

function loadedWholePage({ kinds, assets }: Conduct, norms: SiteNorms): boolean {
  return kinds >= Math.min(norms.kinds, RICH_KINDS) && assets > 0 && assets >= WHOLE_PAGE_SHARE * norms.assets;
}

/** A page without assets leaves only the icon. Two scanners that both fetch nothing but scripts prove nothing. */
function loadedSparsePage({ firstPage, kindBits, askedForIcon }: Conduct, norms: SiteNorms): boolean {
  if (!firstPage || (kindBits === 0 && !askedForIcon)) return false;
  return kindBits !== SCRIPT_BIT && kindBits === norms.needsOfSparsePage(firstPage.path);
}

/** A returning browser loads only the pictures of a new page. A scraper of images takes the logo too. */
function loadedOnlyNewImages({ steps }: Trail, { kindBits }: Conduct, norms: SiteNorms): boolean {
  return kindBits === IMAGE_BIT && steps.every((step) => !isLoadedAsset(step) || norms.isRareAsset(step.path));
}

function loadedOwnStyleOrScript({ steps }: Trail, { names }: SiteNorms): boolean {
  return steps.some(
    (step) =>
      (step.role === 'style' || step.role === 'script') && isLoadedAsset(step) && names.has(step.referer?.site ?? 0),
  );
}

function evidenceOf(trail: Trail, conduct: Conduct, norms: SiteNorms, wasPerson: WasPerson): Reason {
  if (!conduct.sawPage)
    return conduct.kinds > 1 && loadedWholePage(conduct, norms) && loadedOwnStyleOrScript(trail, norms)
      ? 'loaded-parts'
      : 'no-page';
  if (conduct.kinds + Number(conduct.loadedIcon) >= signsNeeded(norms.kinds)) return 'loaded-page';
  if (conduct.pages === 0) return 'no-page';
  if (conduct.hasCache || conduct.hasCalled || loadedOnlyNewImages(trail, conduct, norms)) return 'has-cache';
  if (loadedSparsePage(conduct, norms)) return 'sparse-page';
  if (wasPerson(trail)) return 'seen-before';
  return conduct.assets > 0 ? 'few-assets' : 'no-assets';
}

const OF_PEOPLE: ReadonlySet<string> = new Set(
  Object.entries(REASONS).flatMap(([reason, [audience]]) => (audience === 'person' ? reason : [])),
);

export function isPerson(reason: Reason): boolean {
  return OF_PEOPLE.has(reason);
}

function judgeBrowser(trail: Trail, norms: SiteNorms, wasPerson: WasPerson): Reason {
  const conduct = conductOf(trail.steps, norms);
  const evidence = evidenceOf(trail, conduct, norms, wasPerson);
  if (!isPerson(evidence)) return evidence;
  const doubts = doubtsAbout(trail, conduct, norms);
  const isOutweighed = doubts.length === 1 && (loadedWholePage(conduct, norms) || wasPerson(trail));
  return doubts.length === 0 || isOutweighed ? evidence : doubts[0];
}

function isSuspicious(step: Step): boolean {
  return step.isSuspicious;
}

function isHostile({ steps }: Trail, looksLikePerson: boolean): boolean {
  let suspicious = 0;
  let asked = 0;
  for (const step of steps) {
    if (step.isSuspicious) suspicious++;
    if (step.isSuspicious || !isAssetRole(step.role)) asked++;
  }
  if (suspicious < (looksLikePerson ? HOSTILE.leastOfPerson : 1)) return false;
  return suspicious >= Math.min(HOSTILE.always, HOSTILE.share * asked);
}

/** The verdict on a trail without a suspicious step, if that does not depend on its steps. */
export function foregoneVerdict({ claim }: Agent, { obstacle }: SiteNorms): Reason | undefined {
  if (claim === 'bot') return 'says-bot';
  if (claim === 'none') return obstacle === 'no-agents' ? 'cannot-tell' : 'no-agent';
  return obstacle && 'cannot-tell';
}

export function verdictOn(trail: Trail, norms: SiteNorms, wasPerson: WasPerson): Reason {
  const reason = foregoneVerdict(trail.agent, norms) ?? judgeBrowser(trail, norms, wasPerson);
  if (!trail.steps.some(isSuspicious)) return reason;
  return isHostile(trail, isPerson(reason) || reason === 'cannot-tell') ? 'attacks' : reason;
}
