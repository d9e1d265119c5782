import type { JSX } from 'preact';
import { between, type Change } from '../../components/address.js';
import { Icon } from '../../components/icon.js';
import { spanText, timeText, visible } from '../../components/wording.js';
import { DAY, SECOND } from '../../time/calendar.js';
import { spanMs } from '../../time/moment.js';
import { type Screen, useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { Menu } from './menu.js';

const SPANS: Readonly<Record<string, string>> = {
  '15m': '15 minutes',
  '1h': 'hour',
  '6h': '6 hours',
  '24h': '24 hours',
  '7d': '7 days',
  '30d': '30 days',
};

const isIso = (time: string | null): time is string => /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/.test(time ?? '');

/** The selected period in words, if there is one. */
export function periodText({ address }: Screen): string | undefined {
  const [since, until] = [address.get('since'), address.get('until')];
  if (isIso(since) && isIso(until)) return spanText(since, until);
  if (since && !until && Object.hasOwn(SPANS, since)) return `Last ${SPANS[since]}`;
  const [from, to] = [since, until].map((time) => (isIso(time) ? timeText(time) : visible(time)));
  return from && to ? `${from} – ${to}` : from ? `Since ${from}` : to ? `Until ${to}` : undefined;
}

export function PeriodMenu(): JSX.Element {
  const screen = useScreen();
  const { about, zone, address } = screen;
  const end = Date.parse(about.last_seen ?? '') + SECOND;
  // For an old log, "the last hour" means its own last hour, not the hour before now.
  const isOld = Math.abs(Date.now() - end) > DAY;
  const last = (span: string): Change =>
    isOld ? between(zone.iso(end - spanMs(span)), zone.iso(end)) : between(span, undefined);
  const face = (
    <>
      <Icon name="clock" />
      <span>{address.has('since') || address.has('until') ? 'Period' : 'All time'}</span>
    </>
  );
  return (
    <Menu face={face} label="Choose the period">
      {(close) => {
        const choose = (change: Change): void => {
          go(change);
          close();
        };
        const submit = (event: SubmitEvent): void => {
          event.preventDefault();
          const form = new FormData(event.currentTarget as HTMLFormElement);
          choose(between(String(form.get('since')).trim(), String(form.get('until')).trim()));
        };
        return (
          <>
            <div class="choices">
              <button type="button" onClick={() => choose(between(undefined, undefined))}>
                All time
              </button>
              {Object.entries(SPANS).map(([span, words]) => (
                <button type="button" key={span} onClick={() => choose(last(span))}>
                  Last {words} {isOld && <span class="soft">of the log</span>}
                </button>
              ))}
            </div>
            <form onSubmit={submit}>
              <label>
                Since
                <input name="since" defaultValue={address.get('since') ?? ''} placeholder="2026-11-01 08:15, 90m" />
              </label>
              <label>
                Until
                <input name="until" defaultValue={address.get('until') ?? ''} placeholder="yesterday 14:00" />
              </label>
              <button type="submit" class="button primary">
                Apply
              </button>
              <p class="soft">Times are in {about.timezone}.</p>
            </form>
          </>
        );
      }}
    </Menu>
  );
}
