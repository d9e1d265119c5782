import { intervalNamed } from '../../query/intervals.js';
import { isAboutPeople, measureNamed } from '../../query/measures.js';
import type { Row } from '../../query/question.js';
import { type IntervalText, timelineMeasures } from '../../reports/traffic/timeline.js';
import { MINUTE } from '../../time/calendar.js';
import { parseMoment } from '../../time/moment.js';
import { Zone } from '../../time/zone.js';
import { type Asked, route } from './route.js';

const ROUND_INTERVALS = '1s 5s 15s minute 2m 5m 10m 15m 30m hour 2h 3h 6h 12h day week'.split(' ') as IntervalText[];
/** People count once a day, so their buckets must not cut the day in odd places. */
const AUDIENCE_INTERVALS: IntervalText[] = ['minute', 'hour', 'day', 'week'];
const USUAL_BARS = 150;

export interface Timeline {
  readonly rows: Row[];
  readonly interval: IntervalText;
  readonly interval_ms: number;
  /**
   * The selected period. Where that is open, it is the whole log's, so that a chart keeps its scale under any filter.
   */
  readonly since: string;
  readonly until: string;
}

async function answer({ parameters, source, view }: Asked): Promise<Timeline> {
  const selected = await view();
  const zone = new Zone(source.settings.timezone);
  const { first_seen, last_seen } = await selected.extent();
  const [since, until] = [parameters.text('since') ?? first_seen, parameters.text('until') ?? last_seen].map((time) =>
    parseMoment(time ?? 'now', zone, Date.now()),
  );
  const bars = parameters.count('bars', 10, 1000) ?? USUAL_BARS;
  const measures = parameters.list('measure').map(measureNamed);
  const intervals = measures.some(isAboutPeople) ? AUDIENCE_INTERVALS : ROUND_INTERVALS;
  const interval = intervals.find((name) => intervalNamed(name).length * bars >= until - since) ?? 'month';
  return {
    rows: await selected.timeline({ interval, measures, by: parameters.text('by') }),
    interval,
    interval_ms: intervalNamed(interval).length,
    // A log that has only just begun would be a few huge bars.
    since: zone.iso(Math.min(since, parameters.text('since') === undefined ? until - MINUTE : until)),
    until: zone.iso(until),
  };
}

export const timeline = route({
  parameters: ['by', 'measure', 'bars'],
  isFiltered: true,
  answer,
  command: (parameters, { interval }) => ['timeline', '--interval', interval, ...parameters.options('by', 'measure')],
  async table(asked) {
    const { parameters } = asked;
    const measures = timelineMeasures({ measures: parameters.list('measure').map(measureNamed) });
    return {
      columns: ['time', ...parameters.list('by').slice(-1), ...measures],
      batches: [(await answer(asked)).rows],
    };
  },
});
