import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { opening } from '../../components/address.js';
import { Status } from '../../components/triage/evidence.js';
import { measureText, shortened, timeText, visible } from '../../components/wording.js';
import type { Row } from '../../query/question.js';
import type { AnswerOf } from '../../serve/api/routes.js';
import { counted } from '../../text/numbers.js';
import { moveAmongRows } from '../parts/row-keys.js';
import { useHeld, useIsBeingRead } from '../state/being-read.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { usePages } from '../state/use-pages.js';

/** How many rows beyond the visible ones are drawn, and how many are loaded. */
const DRAWN_AHEAD = 20;
const LOADED_AHEAD = 100;

function RequestRow({ row, isStop }: { row: Row; isStop: boolean }): JSX.Element {
  return (
    <button
      type="button"
      class="request"
      data-row
      tabIndex={isStop ? 0 : -1}
      onClick={() => go(opening('request', String(row.key)))}
    >
      <span class="time soft">{timeText(String(row.time))}</span>
      <span class="code">
        <Status status={row.status} />
      </span>
      <span class="method soft">{shortened(row.method)}</span>
      <span class="url">
        {row.flags !== '' && (
          <span class="tag medium" title={visible(row.flags)}>
            flagged
          </span>
        )}
        {row.url === null ? <span class="soft">(not an HTTP request)</span> : <bdi>{shortened(row.url)}</bdi>}
      </span>
      <span class="client">{shortened(row.client)}</span>
      <span class="agent soft">{shortened(row.user_agent)}</span>
      <span class="bytes soft">{measureText('bytes', row.bytes)}</span>
      <span class="duration soft">{measureText('duration_ms', row.duration_ms)}</span>
    </button>
  );
}

/** Draws only the rows in sight, and loads more as they come near. */
export function RequestList({ latest, url }: { latest: AnswerOf<'requests'>; url: string }): JSX.Element {
  const { about, address } = useScreen();
  const scroller = useRef<HTMLDivElement>(null);
  const [sight, setSight] = useState({ top: 0, height: 1000, rowHeight: 28 });
  const measure = (): void => {
    const { scrollTop: top, clientHeight: height } = scroller.current as HTMLElement;
    const rowHeight = Number.parseFloat(getComputedStyle(scroller.current as HTMLElement).getPropertyValue('--row'));
    setSight({ top, height, rowHeight });
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(scroller.current as HTMLElement);
    return () => observer.disconnect();
  }, []);

  // New requests wait behind a button while the list is being read.
  const [releases, setReleases] = useState(0);
  const isRead = useIsBeingRead(scroller) || sight.top > 0 || address.has('request');
  const first = useHeld(latest, String(releases), isRead);
  const waiting = useMemo(() => {
    const known = new Set(first.rows.map(({ key }) => key));
    return latest.rows.filter(({ key }) => !known.has(key)).length;
  }, [first, latest]);
  const showLatest = (): void => {
    scroller.current?.scrollTo(0, 0);
    setReleases(releases + 1);
  };

  const top = Math.floor(sight.top / sight.rowHeight);
  const bottom = top + Math.ceil(sight.height / sight.rowHeight);
  const { rows, isComplete, failure, askAgain } = usePages(first, url, bottom + LOADED_AHEAD);
  const start = Math.max(0, top - DRAWN_AHEAD);
  return (
    <div
      class={`request-list ${about.has_durations ? 'timed' : ''} ${address.get('sort') === 'duration' ? 'by-duration' : ''}`}
    >
      <div class="request heads" aria-hidden="true">
        {Object.entries({
          time: 'Time',
          code: 'Status',
          method: 'Method',
          url: 'URL',
          client: 'Client',
          agent: 'User agent',
          bytes: 'Bytes',
          duration: 'Took',
        }).map(([name, label]) => (
          <span key={name} class={name}>
            {label}
          </span>
        ))}
      </div>
      {waiting > 0 && (
        <button type="button" class="pill" onClick={showLatest}>
          Show {waiting < latest.rows.length ? counted(waiting, 'new request') : 'new requests'}
        </button>
      )}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys are those pressed on the buttons within. */}
      <div class="scroller" ref={scroller} onScroll={measure} onKeyDown={moveAmongRows}>
        <div style={{ height: `${rows.length * sight.rowHeight}px`, paddingTop: `${start * sight.rowHeight}px` }}>
          {rows.slice(start, bottom + DRAWN_AHEAD).map((row, i) => (
            <RequestRow key={row.key} row={row} isStop={start + i === top} />
          ))}
        </div>
        <p class="end soft">
          {failure
            ? visible(failure.message)
            : isComplete
              ? `That is all: ${counted(rows.length, 'request')}.`
              : 'Loading…'}{' '}
          {failure && (
            <button type="button" class="button" onClick={askAgain}>
              Try again
            </button>
          )}
        </p>
      </div>
    </div>
  );
}
