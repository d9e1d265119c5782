import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { between, type Change } from '../../components/address.js';
import { Icon } from '../../components/icon.js';
import { labelOf } from '../../components/wording.js';
import { DAY, SECOND } from '../../time/calendar.js';
import { spanMs } from '../../time/moment.js';
import { ENDS, fieldText, type Mistake, readPeriod, SPANS } from '../state/period.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { Field } from './field.js';
import { Menu } from './menu.js';

const EXAMPLES = { since: '1 Nov 2026, 08:15 or 90m', until: '14:00 or now' };

function PeriodForm({ choose }: { choose(change: Change): void }): JSX.Element {
  const screen = useScreen();
  const [mistake, setMistake] = useState<Mistake>();
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const [since, until] = ENDS.map((end) => String(form.get(end)).trim());
    const read = readPeriod({ since, until }, screen);
    if ('message' in read) setMistake(read);
    else choose(between(read.since, read.until));
  };
  return (
    <form onSubmit={submit}>
      {ENDS.map((end) => (
        <Field
          key={end}
          label={labelOf(end)}
          name={end}
          defaultValue={fieldText(end, screen)}
          placeholder={EXAMPLES[end]}
          mistake={mistake?.at === end ? mistake : undefined}
        />
      ))}
      <button type="submit" class="button primary">
        Apply
      </button>
      <p class="soft">Times are in {screen.about.timezone}.</p>
    </form>
  );
}

export function PeriodMenu(): JSX.Element {
  const { about, zone, address } = useScreen();
  const end = Date.parse(about.last_seen ?? '') + SECOND;
  // For an old log, "the last hour" means its own last hour, not the hour before now.
  const isOld = Math.abs(Date.now() - end) > DAY;
  const last = (span: string): Change =>
    isOld ? between(zone.iso(end - spanMs(span)), zone.iso(end)) : between(span, undefined);
  const words = address.has('since') || address.has('until') ? 'Period' : 'All time';
  const face = (
    <>
      <Icon name="clock" />
      <span>{words}</span>
    </>
  );
  return (
    <Menu face={face} label={`${words}: choose the period`}>
      {(close) => {
        const choose = (change: Change): void => {
          go(change);
          close();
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
            <PeriodForm choose={choose} />
          </>
        );
      }}
    </Menu>
  );
}
