import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { setting, viewing } from '../../components/address.js';
import { Icon, IconButton } from '../../components/icon.js';
import { Link } from '../../components/link.js';
import { shortened, visible } from '../../components/wording.js';
import { useScreen } from '../state/screen.js';
import { switchTheme } from '../state/theme.js';
import { go } from '../state/url-state.js';
import { PeriodMenu } from './period-menu.js';
import { SearchBox } from './search-box.js';

interface TopBarProps {
  readonly views: Readonly<Record<string, { readonly title: string }>>;
  readonly view: string;
  readonly isLive: boolean;
}

/** It is green only while every line that is written reaches the screen. */
function LiveButton({ isLive }: { isLive: boolean }): JSX.Element {
  const { failure, problems } = useScreen().live;
  const [style, words] = failure
    ? ['failed', 'Offline']
    : problems.length > 0
      ? ['lacking', 'Incomplete']
      : ['on', 'Live'];
  return (
    <button
      type="button"
      class={`button live ${isLive ? style : ''}`}
      title={[...problems.map(shortened), isLive ? 'Pause' : 'Show requests as they are stored'].join('\n')}
      onClick={() => go(setting({ live: String(!isLive) }))}
    >
      <Icon name={isLive ? 'pause' : 'play'} />
      {isLive ? words : 'Paused'}
    </button>
  );
}

export function TopBar({ views, view, isLive }: TopBarProps): JSX.Element {
  const { about } = useScreen();
  const search = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusSearch = (event: KeyboardEvent): void => {
      if (event.key !== '/' || (event.target as HTMLElement).matches('input, select')) return;
      event.preventDefault();
      search.current?.select();
    };
    addEventListener('keydown', focusSearch);
    return () => removeEventListener('keydown', focusSearch);
  }, []);
  return (
    <div class="top-bar">
      <h1>
        <Icon name="sieve" />
        logsieve
        <span title={visible(about.source)}>{visible(about.source)}</span>
      </h1>
      <nav aria-label="Views">
        {Object.entries(views).map(([name, { title }]) => (
          <Link key={name} to={[viewing(name)]} aria-current={name === view ? 'page' : undefined}>
            {title}
          </Link>
        ))}
      </nav>
      <SearchBox name="q" label="Search URLs" input={search} />
      <PeriodMenu />
      <div class="switches">
        {about.growth !== 'none' && <LiveButton isLive={isLive} />}
        <IconButton name="theme" label="Switch between light and dark" onClick={switchTheme} />
      </div>
    </div>
  );
}
