import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type Change, setting } from '../../components/address.js';
import { Card, Empty } from '../../components/card.js';
import { IconButton } from '../../components/icon.js';
import { labelOf, visible } from '../../components/wording.js';
import { Answered } from '../parts/answered.js';
import { ExportMenu } from '../parts/export-menu.js';
import { useLimit } from '../parts/more.js';
import { SearchBox } from '../parts/search-box.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { useAnswer } from '../state/use-answer.js';
import { ValueTable } from './value-table.js';

export interface PanelPlan {
  /** Its name in the URL. */
  readonly id: string;
  readonly title: string;
  readonly dimension: string;
  readonly sort: string;
  readonly columns: readonly string[];
}

interface PanelProps {
  readonly plan: PanelPlan;
  /** An open panel is as wide as the screen, with more rows and more measures. */
  readonly isOpen: boolean;
  readonly remove: Change;
}

const ROWS = { closed: 8, open: 100 };
const ALWAYS_ANSWERED = ['requests', 'share', 'bytes'];

export function Panel(props: PanelProps): JSX.Element {
  const { plan, remove } = props;
  const { about } = useScreen();
  if (plan.id !== 'latency' || about.has_durations) return <Counts {...props} />;
  return (
    <Card
      title={plan.title}
      class="panel"
      tools={<IconButton name="close" label="Remove this panel" onClick={() => go(remove)} />}
    >
      <Empty>This log has no durations. Add $request_time (nginx) or %D (Apache) to its format.</Empty>
    </Card>
  );
}

function Counts({ plan, isOpen, remove }: PanelProps): JSX.Element {
  const { about, address, filters } = useScreen();
  const { id, dimension } = plan;
  const title = visible(plan.title);
  const sort = address.get(`sort.${id}`) ?? plan.sort;
  const [isReversed, find] = [address.has(`reverse.${id}`), address.get(`find.${id}`)];
  const [isFinding, setFinding] = useState(false);
  const [openRows, more] = useLimit(ROWS.open);
  const limit = isOpen ? openRows : ROWS.closed;
  const wider = isOpen ? ['requests', 'bytes', 'visitors', 'error_rate', ...(about.has_durations ? ['p95'] : [])] : [];
  const usual = [...new Set([...plan.columns, ...wider])];
  const columns = usual.includes(sort) ? usual : [...usual.slice(0, isOpen ? undefined : -1), sort];
  const asking = useAnswer('top', {
    ...filters,
    dimension,
    measure: columns.filter((name) => name !== sort && !ALWAYS_ANSWERED.includes(name)),
    sort: sort === 'requests' ? undefined : sort,
    reverse: isReversed || undefined,
    external: dimension === 'referer-site' || undefined,
    find,
    limit,
  });
  const sortBy = (name: string): void =>
    go(
      setting({
        [`sort.${id}`]: name === plan.sort ? undefined : name,
        [`reverse.${id}`]: name === sort && !isReversed ? 'true' : undefined,
      }),
    );

  const [input, anchor] = [useRef<HTMLInputElement>(null), useRef<HTMLSpanElement>(null)];
  useLayoutEffect(() => void (isFinding && input.current?.focus()), [isFinding]);
  useLayoutEffect(
    () => void (isOpen && anchor.current?.closest('section')?.scrollIntoView({ block: 'nearest' })),
    [isOpen],
  );
  const isText = about.dimensions.some(({ name, is_text }) => is_text && name === dimension.split(':')[0]);
  const tools = (
    <span class="tools" ref={anchor}>
      {isFinding || find ? (
        <SearchBox
          name={`find.${id}`}
          label={`Find in ${title}`}
          input={input}
          onBlur={() => setFinding(Boolean(input.current?.value))}
        />
      ) : (
        isText && <IconButton name="search" label={`Find in ${title}`} onClick={() => setFinding(true)} />
      )}
      <IconButton
        name={isOpen ? 'shrink' : 'expand'}
        label={`${isOpen ? 'Shrink' : 'Expand'} ${title}`}
        onClick={() => go(setting({ open: isOpen ? undefined : id }))}
      />
      <ExportMenu title={title} asking={asking}>
        {() => (
          <>
            <label>
              Sort by
              <select value={sort} onChange={({ currentTarget }) => sortBy(currentTarget.value)}>
                {about.measures.map(({ name, about: meaning }) => (
                  <option key={name} value={name} title={meaning}>
                    {labelOf(name)}
                  </option>
                ))}
              </select>
            </label>
            <button type="button" class="button" onClick={() => go(remove, setting({ open: undefined }))}>
              Remove this panel
            </button>
          </>
        )}
      </ExportMenu>
    </span>
  );
  return (
    <Card title={title} class={`panel ${isOpen ? 'open' : ''}`} tools={tools}>
      <Answered asking={asking}>
        {({ rows, has_more }) =>
          rows.length === 0 ? (
            <Empty>{find ? 'No value has that text.' : 'None among these requests.'}</Empty>
          ) : (
            <>
              <ValueTable
                {...{ dimension, rows, columns, sort, isReversed, sortBy, limit }}
                question={asking.answered}
              />
              {isOpen && has_more && more}
            </>
          )
        }
      </Answered>
    </Card>
  );
}
