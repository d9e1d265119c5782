import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type Change, setting } from '../../components/address.js';
import { keeping, rulesOut } from '../../components/behind.js';
import { Card, Empty } from '../../components/card.js';
import { IconButton } from '../../components/icon.js';
import { labelOf, unitOf, visible } from '../../components/wording.js';
import { byRequests, PANELS, type PanelId, type PanelPlan } from '../../reports/page/panel-plans.js';
import { Answered } from '../parts/answered.js';
import { ExportMenu } from '../parts/export-menu.js';
import { useLimit } from '../parts/more.js';
import { SearchBox } from '../parts/search-box.js';
import { filtersIn } from '../state/filters.js';
import { type Screen, useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { useAnswer } from '../state/use-answer.js';
import { PanelTable } from './panel-table.js';

interface PanelProps {
  /** Its name in the URL: one of `PANELS`, or a dimension. */
  readonly id: string;
  /** What takes it off the screen, if anything does. */
  readonly remove?: Change;
}

const ROWS = { closed: 8, open: 100 };
const ALWAYS_ANSWERED = ['requests', 'share', 'bytes'];

function planOf(id: string): PanelPlan {
  return Object.hasOwn(PANELS, id) ? PANELS[id as PanelId] : byRequests(labelOf(id), id);
}

/** Why a panel can have no rows, if that is known without asking. */
function obstacleTo({ dimension, sort, filters }: PanelPlan, { about, address }: Screen): string | undefined {
  if (unitOf(sort) === 'ms' && !about.has_durations)
    return 'This log has no durations. Add $request_time (nginx) or %D (Apache) to its format.';
  if (about.dimensions.some(({ name, is_available }) => name === dimension && !is_available))
    return 'This needs a GeoIP file. Start the server with --geoip FILE.';
  return rulesOut(address, filters) ? 'The filters leave out the requests that this counts.' : undefined;
}

/** The further measures of an open panel. */
function widerColumns({ filters }: PanelPlan, hasDurations: boolean): string[] {
  if (filters?.visits) return ['people', 'visit_duration'];
  return filters?.pageviews ? [] : ['requests', 'bytes', 'visitors', 'error_rate', ...(hasDurations ? ['p95'] : [])];
}

export function Panel({ id, remove }: PanelProps): JSX.Element {
  const plan = planOf(id);
  const obstacle = obstacleTo(plan, useScreen());
  if (!obstacle) return <Counts {...{ id, plan, remove }} />;
  const tools = remove && <IconButton name="close" label="Remove this panel" onClick={() => go(remove)} />;
  return (
    <Card title={visible(plan.title)} class="panel" tools={tools}>
      <Empty>{obstacle}</Empty>
    </Card>
  );
}

function Counts({ id, plan, remove }: PanelProps & { plan: PanelPlan }): JSX.Element {
  const { about, address } = useScreen();
  const { dimension } = plan;
  // An open panel is as wide as the screen, with more rows and more measures.
  const isOpen = address.get('open') === id;
  const narrowed = new URLSearchParams(address);
  keeping(plan.filters)(narrowed);
  const title = visible(plan.title);
  const sort = address.get(`sort.${id}`) ?? plan.sort;
  const [isReversed, find] = [address.has(`reverse.${id}`), address.get(`find.${id}`)];
  const [isFinding, setFinding] = useState(false);
  const [openRows, more] = useLimit(ROWS.open, `panel ${id}`);
  const limit = isOpen ? openRows : ROWS.closed;
  const wider = isOpen ? widerColumns(plan, about.has_durations) : [];
  const usual = [...new Set([...plan.columns, ...wider])];
  const columns = usual.includes(sort) ? usual : [...usual.slice(0, isOpen ? undefined : -1), sort];
  const asking = useAnswer('top', {
    ...filtersIn(narrowed, about),
    dimension,
    measure: columns.filter((name) => name !== sort && !ALWAYS_ANSWERED.includes(name)),
    sort: sort === 'requests' ? undefined : sort,
    reverse: isReversed || undefined,
    external: plan.external,
    'min-requests': plan.minRequests,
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
            {remove && (
              <button type="button" class="button" onClick={() => go(remove, setting({ open: undefined }))}>
                Remove this panel
              </button>
            )}
          </>
        )}
      </ExportMenu>
    </span>
  );
  return (
    <Card title={title} about={plan.about} class={`panel ${isOpen ? 'open' : ''}`} tools={tools}>
      <Answered asking={asking}>
        {({ rows, has_more }) =>
          rows.length === 0 ? (
            <Empty>{find ? 'No value has that text.' : 'None among these requests.'}</Empty>
          ) : (
            <>
              <PanelTable {...{ plan, rows, columns, sort, isReversed, sortBy, limit }} question={asking.answered} />
              {isOpen && has_more && more}
            </>
          )
        }
      </Answered>
    </Card>
  );
}
