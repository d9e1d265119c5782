import type { Obstacle } from '../../audience/obstacles.js';
import type { Reason } from '../../audience/reasons.js';
import type { SiteNorms } from '../../audience/site-norms.js';
import type { Step, Trail } from '../../audience/steps.js';
import { isPerson } from '../../audience/verdict.js';
import { VIEW } from '../../audience/views.js';
import { originOfVisit, VISIT_GAP, type VisitPart, visitParts } from '../../audience/visits.js';
import { type Visit, VisitWriter } from '../../store/audience/visits.js';
import type { Database } from '../../store/sqlite/database.js';
import { DAY } from '../../time/calendar.js';
import type { StepValues } from './step-values.js';
import type { TrailBatch } from './trail-batch.js';
import { VerdictIds } from './verdict-ids.js';

const NO_VIEWS: Visit = { landing_id: null, exit_id: null, source: null, channel: null, views: 0, duration_ms: 0 };

/** Turns the verdicts of one day into marks on its requests, and into its rows of `visits`. */
export class TrailMarker {
  readonly #db: Database;
  readonly #day: number;
  readonly #values: StepValues;
  readonly #visits: VisitWriter;
  /** The ids of `verdicts`, by obstacle, reason and `VIEW`. */
  readonly #ids = new Map<Obstacle | undefined, Map<Reason, VerdictIds>>();

  constructor(db: Database, day: number, values: StepValues) {
    this.#db = db;
    this.#day = day;
    this.#values = values;
    this.#visits = new VisitWriter(db, day);
  }

  mark({ verdicts, visits }: TrailBatch, trail: Trail, reason: Reason, norms: SiteNorms): void {
    const ids = this.idsOf(reason, norms);
    for (const step of trail.steps) verdicts[step.index] = ids.withoutVisit(step);
    if (!isPerson(reason)) return;
    for (const part of visitParts(trail, norms)) {
      const id = this.#addVisit(trail, part, norms);
      for (const { index } of part.others) visits[index] = id;
      for (const view of part.views) {
        visits[view.index] = id;
        verdicts[view.index] = ids.of(view === part.views[0] ? VIEW.first : VIEW.later);
      }
    }
  }

  idsOf(reason: Reason, { obstacle }: SiteNorms): VerdictIds {
    return this.#ids.get(obstacle)?.get(reason) ?? this.#newIds(obstacle, reason);
  }

  finish(): void {
    this.#visits.finish();
  }

  #addVisit({ clientId, agentId, site }: Trail, { views, start }: VisitPart, norms: SiteNorms): number {
    const visit = views.length === 0 ? NO_VIEWS : this.#describe(views, norms);
    const first = views[0]?.time ?? start;
    const mayCrossMidnight = start < VISIT_GAP || first + visit.duration_ms >= DAY - VISIT_GAP;
    const owner = { start_ms: this.#day * DAY + first, client_id: clientId, agent_id: agentId, site };
    return this.#visits.add(visit, mayCrossMidnight ? owner : undefined);
  }

  #describe(views: readonly Step[], norms: SiteNorms): Visit {
    const [first, last] = [views[0], views[views.length - 1]];
    const { source, channel } = originOfVisit(first, norms, (query) => this.#values.parameters(query));
    return {
      landing_id: first.pathId,
      exit_id: last.pathId,
      source,
      channel,
      views: views.length,
      duration_ms: last.time - first.time,
    };
  }

  #newIds(obstacle: Obstacle | undefined, reason: Reason): VerdictIds {
    const ids = new VerdictIds(this.#db, reason, obstacle);
    this.#ids.set(obstacle, (this.#ids.get(obstacle) ?? new Map<Reason, VerdictIds>()).set(reason, ids));
    return ids;
  }
}
