import type { JSX } from 'preact';
import { type Change, only } from '../components/address.js';
import { keeping } from '../components/behind.js';
import { Card } from '../components/card.js';
import { Gloss, ValueTable } from '../components/panels/value-table.js';
import { Status } from '../components/triage/evidence.js';
import { labelOf, timeText, visible } from '../components/wording.js';
import type { Row } from '../query/question.js';
import type { Panel } from '../reports/page/panels.js';
import { groupDigits } from '../text/numbers.js';
import { commandFor } from './commands.js';
import { usePage } from './context.js';
import { LogText, Opening } from './log-text.js';

const WITH_LONG_VALUES = ['path', 'route', 'referer', 'landing', 'exit'];

function withAnyValueOf(dimension: string): Change {
  return (address) => {
    for (const where of address.getAll('where')) if (where.startsWith(`${dimension}=`)) address.delete('where', where);
  };
}

/** A panel with the rows that there is room for. The script reads its `data` to sort and search them. */
export function PanelCard({ panel }: { panel: Panel }): JSX.Element {
  const page = usePage();
  const { id, title, about, dimension, columns, total, sort } = panel;
  const rankings = panel.rankings.map(({ measure, rows }, i) => ({
    measure,
    rows: rows.slice(0, Math.min(page.mostRows, i === 0 ? Infinity : page.mostResortedRows)),
  }));
  const rows = [...new Map(rankings.flatMap((each) => each.rows).map((row) => [row[dimension], row])).values()];
  const ranked = Object.fromEntries(rankings.map((each) => [each.measure, each.rows.length]));
  const shown = ranked[sort];
  const own = keeping(panel.filters);
  const start = commandFor(page, ['requests'], own, withAnyValueOf(dimension));
  const nameOf = ({ [dimension]: value }: Row): JSX.Element => {
    // The script takes the value from the text that is shown.
    const isSpelled = page.spellsCommands || value === '-' || visible(value) !== value;
    return (
      <Opening
        value={value}
        command={isSpelled ? commandFor(page, ['requests'], own, only(dimension, value)) : start && ''}
      >
        <Gloss dimension={dimension} value={value} />
      </Opening>
    );
  };
  const left = total - shown;
  const whole = commandFor(page, ['top', dimension, '--limit', '0', ...(panel.external ? ['--external'] : [])], own);
  const width =
    columns.length > 4 ? 'whole' : WITH_LONG_VALUES.includes(dimension) && sort === 'requests' ? 'wide' : '';
  return (
    <Card title={title} about={about} id={id} class={`list ${width}`}>
      <ValueTable
        {...{ rows, columns, sort, shown, nameOf }}
        heading={labelOf(dimension)}
        ranked={{ ...ranked, share: ranked.requests ?? shown, bytes_share: ranked.bytes }}
      />
      <footer data-total={total} data-dimension={dimension} data-requests={start} data-whole={whole}>
        <p>
          {left > 0
            ? `Top ${groupDigits(shown)} of ${groupDigits(total)} by ${labelOf(sort).toLowerCase()}; ${groupDigits(left)} left out.`
            : `All ${groupDigits(total)}; none left out.`}
        </p>
      </footer>
    </Card>
  );
}

export function LargestCard({ rows }: { rows: readonly Row[] }): JSX.Element {
  const page = usePage();
  const nameOf = ({ url, target, client, status, time }: Row): JSX.Element => (
    <Opening
      value={url}
      command={commandFor(page, ['requests', '--sort', 'bytes'], only('client', client), only('target', target))}
    >
      <span class="about when">
        <LogText value={client} /> · {timeText(String(time))} · <Status status={status} />
      </span>
    </Opening>
  );
  return (
    <Card title="Largest responses" about="single requests" id="largest" class="list whole">
      <ValueTable heading="URL" rows={rows.slice(0, page.mostRows)} columns={['bytes']} sort="bytes" nameOf={nameOf} />
    </Card>
  );
}
