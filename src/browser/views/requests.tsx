import type { JSX } from 'preact';
import { setting } from '../../components/address.js';
import { Card, Empty } from '../../components/card.js';
import { Answered } from '../parts/answered.js';
import { ExportMenu } from '../parts/export-menu.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { useAnswer } from '../state/use-answer.js';
import { Headline } from './headline.js';
import { RequestList } from './request-list.js';
import { Timeline } from './timeline.js';

/** What each order is called, the usual way round and reversed. */
const ORDERS = { time: ['Newest', 'Oldest'], bytes: ['Largest', 'Smallest'], duration: ['Slowest', 'Quickest'] };

function Requests(): JSX.Element {
  const { about, address, filters } = useScreen();
  const sort = address.get('sort') ?? 'time';
  const isReversed = address.has('reverse');
  const asking = useAnswer('requests', {
    ...filters,
    sort: sort === 'time' ? undefined : sort,
    // The command line starts with the oldest, and a screen with the newest.
    reverse: (sort === 'time') !== isReversed || undefined,
    limit: 200,
  });
  const sortBy = (name: string): void =>
    go(
      setting({ sort: name === 'time' ? undefined : name, reverse: name === sort && !isReversed ? 'true' : undefined }),
    );
  const tools = (
    <>
      <span class="segments">
        {Object.entries(ORDERS)
          .filter(([name]) => name !== 'duration' || about.has_durations)
          .map(([name, words]) => (
            <button
              type="button"
              key={name}
              aria-pressed={name === sort}
              title={name === sort ? 'Reverse' : undefined}
              onClick={() => sortBy(name)}
            >
              {words[name === sort && isReversed ? 1 : 0]}
            </button>
          ))}
      </span>
      <ExportMenu title="Requests" asking={asking} />
    </>
  );
  return (
    <Card title="Requests" class="requests" tools={tools}>
      <Answered asking={asking}>
        {(page) =>
          page.rows.length === 0 ? (
            <Empty>No requests match.</Empty>
          ) : (
            <RequestList key={asking.answered} latest={page} url={asking.answered} />
          )
        }
      </Answered>
    </Card>
  );
}

export function RequestsView(): JSX.Element {
  return (
    <>
      <Headline />
      <Timeline isSmall />
      <Requests />
    </>
  );
}
