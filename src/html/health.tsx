import type { JSX } from 'preact';
import { only } from '../components/address.js';
import { Card } from '../components/card.js';
import { ValueTable } from '../components/panels/value-table.js';
import { listed } from '../query/filters.js';
import type { Row } from '../query/question.js';
import type { Dashboard } from '../reports/page/dashboard.js';
import { PANELS } from '../reports/page/panel-plans.js';
import { FLAGS, type FlagName } from '../url/flags.js';
import { commandFor } from './commands.js';
import { usePage } from './context.js';
import { LogText, Opening } from './log-text.js';

interface ListProps {
  readonly id: string;
  readonly title: string;
  readonly heading: string;
  readonly rows: readonly Row[];
  readonly columns?: readonly string[];
  readonly class?: string;
  nameOf(row: Row): JSX.Element;
}

function List({ id, title, class: style = '', columns = ['requests'], ...table }: ListProps): JSX.Element | null {
  if (table.rows.length === 0) return null;
  return (
    <Card title={title} id={id} class={`list ${style}`}>
      <ValueTable columns={columns} {...table} />
    </Card>
  );
}

function Flag({ flag, examples }: { flag: FlagName; examples: readonly Row[] }): JSX.Element {
  const page = usePage();
  // A row's flag narrows the page's by --flag or --where, whichever the page does not use.
  const usesBoth =
    listed('flag', page.filters.flag).length > 0 &&
    listed('where', page.filters.where).some((where) => where.startsWith('flag='));
  return (
    <>
      <Opening value={flag} command={usesBoth ? undefined : commandFor(page, ['requests'], only('flag', flag))} />
      <div class="examples">
        <p class="about">Some component {FLAGS[flag]}.</p>
        {examples.map(({ target, url }, i) => (
          <p key={i} class="logged">
            <LogText value={target} />
            {url !== target && (
              <>
                {' '}
                → <LogText value={url} />
              </>
            )}
          </p>
        ))}
      </div>
    </>
  );
}

/** How URLs were encoded, their flags, and the lines that could not be read. */
export function HealthCards({ model: { overview, flagExamples } }: { model: Dashboard }): JSX.Element {
  const page = usePage();
  const { title, columns } = PANELS.encodings;
  return (
    <>
      <List
        id="flags"
        title="Flags"
        class="whole"
        heading="Flag"
        rows={overview.flags}
        nameOf={({ flag }) => <Flag flag={flag as FlagName} examples={flagExamples[String(flag)]} />}
      />
      <List
        {...{ id: 'encodings', title, columns }}
        heading="Encoding"
        rows={overview.encodings.filter(({ requests }) => requests)}
        nameOf={({ encoding }) => (
          <Opening value={encoding} command={commandFor(page, ['requests'], only('encoding', encoding))} />
        )}
      />
      <List
        id="legacy"
        title="Links to legacy-encoded URLs"
        class="wide"
        heading="Referer"
        rows={overview.legacy_referers}
        nameOf={({ referer }) => (
          <Opening
            value={referer}
            command={commandFor(page, ['requests'], only('encoding', 'fallback'), only('referer', referer))}
          />
        )}
      />
      <List
        id="rejected"
        title="Rejected lines, in all imports"
        heading="Reason"
        columns={['lines']}
        rows={(page.rejected ?? []).slice(0, page.mostRows) as Row[]}
        nameOf={({ reason }) => <Opening value={reason} command={undefined} />}
      />
    </>
  );
}
