import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { DRAWERS } from '../components/address.js';
import { SurfaceContext } from '../components/surface.js';
import { visible } from '../components/wording.js';
import { Zone } from '../time/zone.js';
import { FilterBar } from './parts/filter-bar.js';
import { Notices, Trouble } from './parts/notices.js';
import { SkipLinks } from './parts/skip-links.js';
import { TopBar } from './parts/top-bar.js';
import { filtersIn } from './state/filters.js';
import { type Live, PulseContext, useLive } from './state/live.js';
import { ScreenContext } from './state/screen.js';
import { changed, go, useUrlState } from './state/url-state.js';
import { useAnswer } from './state/use-answer.js';
import { AudienceView } from './views/audience.js';
import { ChangesView } from './views/changes.js';
import { Overview } from './views/overview.js';
import { RequestDrawer } from './views/request-drawer.js';
import { RequestsView } from './views/requests.js';
import { CampaignDrawer } from './views/triage/findings.js';
import { StoryDrawer } from './views/triage/story.js';
import { TriageView } from './views/triage/triage.js';

const VIEWS: Readonly<Record<string, { title: string; View: () => JSX.Element }>> = {
  overview: { title: 'Overview', View: Overview },
  audience: { title: 'Audience', View: AudienceView },
  requests: { title: 'Requests', View: RequestsView },
  triage: { title: 'Triage', View: TriageView },
  changes: { title: 'What changed?', View: ChangesView },
};

interface ExplorerProps {
  readonly address: URLSearchParams;
  readonly live: Live;
  readonly isLive: boolean;
  /** Told whether the server imports as lines come. */
  onFollowing(isFollowing: boolean): void;
}

function Explorer({ address, live, isLive, onFollowing }: ExplorerProps): JSX.Element {
  const { answer: about, failure } = useAnswer('about', {});
  const zone = useMemo(() => new Zone(about?.timezone), [about?.timezone]);
  const view = Object.keys(VIEWS).find((name) => name === address.get('view')) ?? 'overview';
  const { title, View } = VIEWS[view];
  useEffect(() => onFollowing(about?.growth === 'following'), [about?.growth]);
  useEffect(() => {
    document.title = [title, visible(about?.source), 'logsieve'].filter(Boolean).join(' · ');
  }, [title, about?.source]);
  if (!about) return failure ? <Trouble failure={failure} /> : <p class="state loading">Loading…</p>;
  const [story, campaign, request] = DRAWERS.map((name) => address.get(name));
  return (
    <ScreenContext.Provider value={{ about, zone, address, filters: filtersIn(address, about), live }}>
      <SurfaceContext.Provider value={{ statuses: about.statuses, navigation: { urlOf: changed, go } }}>
        <header class="top">
          <SkipLinks />
          <TopBar views={VIEWS} view={view} isLive={isLive} />
          <FilterBar />
        </header>
        <main class={view}>
          <View />
        </main>
        {!(story || campaign || request) && <Notices live={live} />}
        {story && <StoryDrawer key={story} client={story} />}
        {campaign && <CampaignDrawer key={campaign} campaignKey={campaign} />}
        {request && <RequestDrawer key={request} requestKey={request} />}
      </SurfaceContext.Provider>
    </ScreenContext.Provider>
  );
}

export function App(): JSX.Element {
  const address = useUrlState();
  const [isFollowing, setFollowing] = useState(false);
  const isLive = address.has('live') ? address.get('live') === 'true' : isFollowing;
  const live = useLive(isLive);
  // Answers are asked for only once a revision is known, so that none can be older than it.
  if (!live.shown) return live.failure ? <Trouble failure={live.failure} /> : <p class="state loading">Loading…</p>;
  return (
    <PulseContext.Provider value={live}>
      <Explorer address={address} live={live} isLive={isLive} onFollowing={setFollowing} />
    </PulseContext.Provider>
  );
}
