import type { JSX } from 'preact';
import { DATE_LENGTHS, dateAfter } from '../../history/period.js';
import type { Row } from '../../query/question.js';
import { between, type Change } from '../address.js';
import { behind } from '../behind.js';
import { Action } from '../link.js';
import { MONTHS } from '../wording.js';
import { ValueTable, type ValueTableProps } from './value-table.js';

const COLUMNS = ['people', 'visits', 'pageviews', 'requests', 'bytes', 'people_year_before', 'requests_year_before'];

interface HistoryProps extends Pick<ValueTableProps, 'onKeyDown'> {
  /** One for each month, the earliest first. */
  readonly rows: readonly Row[];
  /** The time of the last request that was pruned. */
  readonly prunedUntil: string | null;
}

const monthOf = ({ time }: Row): string => String(time).slice(0, DATE_LENGTHS.month);
const during = (row: Row): Change => between(`${monthOf(row)}-01`, `${dateAfter(monthOf(row))}-01`);

/** The figures of a pruned month lead nowhere, because too few of its requests are left to list. */
export function HistoryTable({ rows, prunedUntil, onKeyDown }: HistoryProps): JSX.Element {
  const columns = COLUMNS.filter((name) => rows.some((row) => row[name] !== null));
  const isPruned = ({ time }: Row): boolean => Date.parse(String(time)) <= Date.parse(prunedUntil ?? '');
  const nameOf = (row: Row, place: number): JSX.Element => {
    const [year, month] = monthOf(row).split('-');
    const name = `${MONTHS[Number(month) - 1]} ${year}`;
    return (
      <div class="value">
        <Action to={[during(row)]} title="Show only this month" tabIndex={place === 0 ? 0 : -1}>
          {name} {isPruned(row) && <span class="tag">pruned</span>}{' '}
          {row.caveat && <span class="tag medium">{row.caveat}</span>}
        </Action>
      </div>
    );
  };
  return (
    <ValueTable
      heading="Month"
      rows={rows.toReversed()}
      keyOf={monthOf}
      behind={(row, name) => (isPruned(row) || name.endsWith('_before') ? undefined : [during(row), ...behind(name)])}
      {...{ columns, nameOf, onKeyDown }}
    />
  );
}
