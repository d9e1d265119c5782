import { yearOf } from '../../audience/browser-age.js';
import { isLoadedAsset } from '../../audience/conduct.js';
import { normsOf, type SiteNorms } from '../../audience/site-norms.js';
import { SiteStudy } from '../../audience/site-study.js';
import { type Agent, mayBePageView, type WasPerson } from '../../audience/steps.js';
import { foregoneVerdict, isPerson, verdictOn } from '../../audience/verdict.js';
import { type AudienceDay, daysRemembering, saveAudienceDay } from '../../store/audience/audience-days.js';
import { NumberList } from '../../text/typed-arrays.js';
import type { StoredTraffic } from '../traffic/stored-traffic.js';
import { DayChunks } from './day-chunks.js';
import { BATCH_REQUESTS, type DaySource, DayTrails } from './day-trails.js';
import { joinVisits } from './join-visits.js';
import { personKey, RecentDays } from './recent-days.js';
import { StepValues } from './step-values.js';
import { TrailMarker } from './trail-marker.js';
import type { VerdictIds } from './verdict-ids.js';

/*
 * A day's verdicts follow from its own requests and from the summaries of the days before it. So the days are judged in
 * rising order, and a summary that changes has the days after it judged again. The result is that of judging everything
 * afresh, in whatever order the logs came.
 */

function studySites(trails: DayTrails, wasPerson: WasPerson): Map<number, SiteStudy> {
  const studies = new Map<number, SiteStudy>();
  for (const batch of trails.batches()) {
    batch.eachBrowser((trail) => {
      let study = studies.get(trail.site);
      if (!study && trail.steps.some(mayBePageView)) {
        study = new SiteStudy();
        studies.set(trail.site, study);
      }
      study?.learn(trail, wasPerson);
    });
  }
  return studies;
}

/** Marks every request of a day, and returns its summary. */
function judgeDay(source: DaySource, day: number): AudienceDay | undefined {
  const { db, values } = source;
  const trails = new DayTrails(source, day);
  const recent = new RecentDays(db, day);
  const wasPerson: WasPerson = (trail) => recent.wasPerson(trail);
  const studies = studySites(trails, wasPerson);
  const habits = recent.wholeDay(Object.fromEntries([...studies].map(([site, study]) => [site, study.habits(values)])));
  const bySite = new Map<number, SiteNorms>();
  const normsFor = (agent: Agent, site: number, label: number): SiteNorms => {
    let norms = bySite.get(site);
    if (!norms) {
      norms = normsOf(site, recent.habitsOf(site, habits), studies.get(site), yearOf(day));
      bySite.set(site, norms);
    }
    return agent.claim === 'none' && trails.lacksAgents(label) ? { ...norms, obstacle: 'no-agents' } : norms;
  };
  const marker = new TrailMarker(db, day, values);
  const foregone = (agent: Agent, site: number, label: number): VerdictIds | undefined => {
    const norms = normsFor(agent, site, label);
    const reason = foregoneVerdict(agent, norms);
    return reason && marker.idsOf(reason, norms);
  };
  const loaders = new NumberList();
  let hasRequests = false;
  for (const batch of trails.batches()) {
    batch.eachTrail(foregone, (trail) => {
      const norms = normsFor(trail.agent, trail.site, trail.steps[0].label);
      const reason = verdictOn(trail, norms, wasPerson);
      marker.mark(batch, trail, reason, norms);
      if (isPerson(reason) && trail.steps.some(isLoadedAsset)) loaders.push(personKey(trail));
    });
    hasRequests ||= batch.reachesIntoDay;
    batch.save(db);
  }
  marker.finish();
  return recent.summary(habits, loaders.values, hasRequests);
}

/** Renews the verdicts and visits of the days whose requests or findings have changed. The caller holds a transaction. */
export function judgeAudience(traffic: StoredTraffic, changed: Iterable<number>, batchRequests = BATCH_REQUESTS): void {
  const { db } = traffic;
  const due = new Set(changed);
  if (due.size === 0) return;
  const days = [...due].sort((a, b) => a - b);
  const source = { db, values: new StepValues(traffic), chunks: new DayChunks(traffic, days[0]), batchRequests };
  for (const day of days) {
    if (!saveAudienceDay(db, day, judgeDay(source, day))) continue;
    const later = daysRemembering(db, day).filter((each) => !due.has(each));
    for (const each of later) due.add(each);
    // These days all come after the current one, so the loop still reaches them.
    days.push(...later);
    if (later.length > 0) days.sort((a, b) => a - b);
  }
  joinVisits(db, days);
}
