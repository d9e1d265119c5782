import type { JSX } from 'preact';
import { between, type Change, only, statusFrom, viewing } from '../../components/address.js';
import { keeping } from '../../components/behind.js';
import { Card, Empty, Notes } from '../../components/card.js';
import { Action } from '../../components/link.js';
import { ValueName, ValueTable, valueText } from '../../components/panels/value-table.js';
import { labelOf, spanText } from '../../components/wording.js';
import { CHANGE_WORDS, qualification, unexplainedText } from '../../output/change-words.js';
import type { Row, Value } from '../../query/question.js';
import type { Change as ChangeRow, Changes } from '../../reports/changes/changes.js';
import type { Explanation } from '../../reports/changes/measure-change.js';
import { groupDigits, humanShare } from '../../text/numbers.js';
import { Answered, Refresh } from '../parts/answered.js';
import { ExportMenu } from '../parts/export-menu.js';
import { moveAmongRows } from '../parts/row-keys.js';
import { Segments } from '../parts/segments.js';
import { useScreen } from '../state/screen.js';
import { useAnswer } from '../state/use-answer.js';
import { Timeline } from './timeline.js';

const LISTS: readonly { change: ChangeRow['change']; title: string; dimension: string; also?: Change }[] = [
  { change: 'status', title: 'Statuses', dimension: 'status' },
  { change: 'riser', title: 'Paths that rose', dimension: 'path' },
  { change: 'faller', title: 'Paths that fell', dimension: 'path' },
  { change: 'new-404', title: 'New 404s', dimension: 'path', also: only('status', 404) },
  { change: 'new-client', title: 'New heavy clients', dimension: 'client' },
];

interface Compared {
  readonly dimension: string;
  readonly value: Value;
  readonly before: number;
  readonly after: number;
  readonly explains?: number;
}

interface ComparisonProps {
  readonly found: Changes;
  readonly rows: readonly Compared[];
  readonly show?: (amount: number) => string;
  /** The filters that select the counted requests, together with the row's value. */
  readonly also?: Change;
}

function Comparison({ found, rows, show = groupDigits, also = () => {} }: ComparisonProps): JSX.Element {
  const isCauses = rows[0].explains !== undefined;
  const periods = { before: between(found.start, found.before_end), after: between(found.middle, found.end) };
  const nameOf = ({ dimension, value }: Row, place: number): JSX.Element => (
    <div class="value">
      <Action
        to={[also, only(String(dimension), value), viewing('overview')]}
        title={valueText(value)}
        tabIndex={place === 0 ? 0 : -1}
      >
        {isCauses && <span class="soft">{dimension} </span>}
        {isCauses ? <bdi>{valueText(value)}</bdi> : <ValueName dimension={String(dimension)} value={value} />}
      </Action>
    </div>
  );
  const textOf = (row: Row, column: string): string => {
    const amount = Number(row[column]);
    return column === 'explains'
      ? humanShare(amount)
      : `${column === 'change' && amount > 0 ? '+' : ''}${show(amount)}`;
  };
  return (
    <ValueTable
      heading={isCauses ? 'Likely cause' : labelOf(rows[0].dimension)}
      rows={rows.map((row) => ({ ...row, change: row.after - row.before }))}
      columns={['before', 'after', isCauses ? 'explains' : 'change']}
      keyOf={({ dimension, value }) => `${dimension}=${value}`}
      barOf={({ change }) => Math.abs(Number(change))}
      behind={({ dimension, value }, column) =>
        column === 'before' || column === 'after'
          ? [also, only(String(dimension), value), periods[column], viewing('requests')]
          : undefined
      }
      onKeyDown={moveAmongRows}
      {...{ nameOf, textOf }}
    />
  );
}

function Causes({ found, explanation }: { found: Changes; explanation: Explanation }): JSX.Element {
  const { measure, before, after, causes } = explanation;
  const { name, show } = CHANGE_WORDS[measure];
  const also = measure === 'errors' ? statusFrom(400) : measure === 'people' ? keeping({ people: true }) : undefined;
  return (
    <div class="causes">
      <p class="verdict">
        {name} went from <b>{show(before)}</b> to <b>{show(after)}</b>
        {qualification(explanation)}
        {causes.length === 0 && ', with no single cause.'}
      </p>
      {causes.length > 0 && <Comparison found={found} rows={causes} show={show} also={also} />}
    </div>
  );
}

function Verdict({ found }: { found: Changes }): JSX.Element {
  const { start, before_end, middle, end, caveats, explanations = [] } = found;
  return (
    <>
      <p class="periods">
        <b>{spanText(middle, end)}</b> <span class="soft">against</span> {spanText(start, before_end)}
      </p>
      <Notes notes={caveats} />
      {explanations.map((explanation) => (
        <Causes key={explanation.measure} found={found} explanation={explanation} />
      ))}
      {explanations.length === 0 && <p class="causes verdict">{unexplainedText(found)}</p>}
    </>
  );
}

export function ChangesView(): JSX.Element {
  const { about, address, filters } = useScreen();
  const asking = useAnswer(
    'changes',
    { ...filters, against: address.get('against'), measure: address.get('explain') },
    false,
  );
  const found = asking.failure ? undefined : asking.answer?.changes;
  const explained = {
    '': 'Whatever moved',
    requests: 'Requests',
    errors: 'Errors',
    bytes: 'Bytes',
    ...(about.has_durations && { time: 'Time' }),
    ...(about.has_audience && { people: 'People' }),
  };
  const tools = (
    <>
      <Refresh asking={asking} />
      <Segments name="explain" label="What to explain" choices={explained} />
      <Segments
        name="against"
        label="What to compare with"
        choices={{ '': 'Against just before', '1d': 'A day earlier', '1w': 'A week earlier' }}
      />
      <ExportMenu title="What changed" asking={asking} />
    </>
  );
  return (
    <>
      <Timeline isSmall={false} />
      <Card title="What changed?" class="wrapping" tools={tools}>
        {(!address.has('since') || found?.is_comparable === false) && (
          <Notes notes={['Drag over the timeline to choose another span.']} />
        )}
        <Answered asking={asking}>
          {({ changes }) => (changes ? <Verdict found={changes} /> : <Empty>No requests are stored yet.</Empty>)}
        </Answered>
      </Card>
      <div class="panels" aria-busy={asking.isLoading}>
        {LISTS.map(({ change, title, dimension, also }) => {
          const rows = found?.rows
            .filter((row) => row.change === change)
            .map((row) => ({ ...row, dimension, value: row.name }));
          return (
            found?.is_comparable &&
            rows?.[0] && (
              <Card key={change} title={title} class="list">
                <Comparison found={found} rows={rows} also={also} />
              </Card>
            )
          );
        })}
      </div>
    </>
  );
}
