import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { only, without } from '../../components/address.js';
import { behind, keeping } from '../../components/behind.js';
import { IconButton } from '../../components/icon.js';
import { Action } from '../../components/link.js';
import { ValueName, ValueTable, type ValueTableProps, valueText } from '../../components/panels/value-table.js';
import { labelOf } from '../../components/wording.js';
import type { Row } from '../../query/question.js';
import type { PanelPlan } from '../../reports/page/panel-plans.js';
import { moveAmongRows } from '../parts/row-keys.js';
import { useHeld, useIsBeingRead } from '../state/being-read.js';
import { go } from '../state/url-state.js';

interface PanelTableProps extends Pick<ValueTableProps, 'rows' | 'columns' | 'sort' | 'isReversed' | 'sortBy'> {
  readonly plan: PanelPlan;
  /** The question that the rows answer. */
  readonly question: string;
  readonly limit: number;
}

/** Updates the figures and keeps the rows in their order on the screen. New values are added only if there is room. */
function inPlace(dimension: string, limit: number, shown: readonly Row[], latest: readonly Row[]): Row[] {
  return [...new Map([...shown, ...latest].map((row) => [row[dimension], row])).values()].slice(0, limit);
}

/** A value filters the screen, and a number lists its requests. */
export function PanelTable({ plan, question, limit, ...rest }: PanelTableProps): JSX.Element {
  const { dimension } = plan;
  const table = useRef<HTMLTableElement>(null);
  const rows = useHeld(rest.rows, question, useIsBeingRead(table), (shown, latest) =>
    inPlace(dimension, limit, shown, latest),
  );
  const nameOf = ({ [dimension]: value = null }: Row, place: number): JSX.Element => (
    <div class="value">
      <Action
        to={[only(dimension, value)]}
        class={value === null || value === '' ? 'soft' : ''}
        title={valueText(value)}
        tabIndex={place === 0 ? 0 : -1}
      >
        <ValueName dimension={dimension} value={value} />
      </Action>
      <IconButton
        name="exclude"
        label={`Exclude ${valueText(value)}`}
        tabIndex={-1}
        onClick={() => go(without(dimension, value))}
      />
    </div>
  );
  return (
    <ValueTable
      {...{ ...rest, table, rows, nameOf }}
      heading={labelOf(dimension)}
      keyOf={(row) => JSON.stringify(row[dimension])}
      behind={(row, name) => [keeping(plan.filters), only(dimension, row[dimension]), ...behind(name)]}
      onKeyDown={moveAmongRows}
    />
  );
}
