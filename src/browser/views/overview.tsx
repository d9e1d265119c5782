import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { adding, type Change, removing } from '../../components/address.js';
import { Icon } from '../../components/icon.js';
import { labelOf } from '../../components/wording.js';
import { Menu } from '../parts/menu.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { Headline } from './headline.js';
import { Panel, type PanelPlan } from './panel.js';
import { Timeline } from './timeline.js';

function counting(dimension: string, title = labelOf(dimension)): PanelPlan {
  return { id: dimension, title, dimension, sort: 'requests', columns: ['requests', 'share', 'bytes'] };
}

const USUAL: readonly PanelPlan[] = [
  counting('route', 'Routes'),
  counting('path', 'Paths'),
  counting('status', 'Statuses'),
  counting('client', 'Clients'),
  counting('referer-site', 'Referers'),
  counting('bot', 'Bots'),
  counting('host', 'Hosts'),
  { id: 'latency', title: 'Latency', dimension: 'route', sort: 'total_time', columns: ['p50', 'p95', 'total_time'] },
  counting('encoding', 'URL encodings'),
];

const isUsual = (id: string): boolean => USUAL.some((plan) => plan.id === id);
const shown = (id: string): Change => (isUsual(id) ? removing('hide', id) : adding('panel', id));
const hidden = (id: string): Change => (isUsual(id) ? adding('hide', id) : removing('panel', id));

function NewPanel({ taken, close }: { taken: readonly string[]; close: () => void }): JSX.Element {
  const choices = [
    ...useScreen().about.dimensions.filter(({ is_available }) => is_available),
    { name: 'latency', about: 'the routes that take the most time', argument: null },
  ].filter(({ name, argument }) => argument || !taken.includes(name));
  const [chosen, setChosen] = useState(choices[0]);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const argument = new FormData(event.currentTarget as HTMLFormElement).get('argument');
    go(shown(argument ? `${chosen.name}:${argument}` : chosen.name));
    close();
  };
  return (
    <form onSubmit={submit}>
      <label>
        Dimension
        <select value={chosen.name} onChange={({ currentTarget }) => setChosen(choices[currentTarget.selectedIndex])}>
          {choices.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      {chosen.argument && (
        <label>
          {labelOf(chosen.argument.toLowerCase())}
          <input name="argument" spellcheck={false} autocapitalize="off" />
        </label>
      )}
      <p class="soft">{chosen.about}</p>
      <button type="submit" class="button primary">
        Add
      </button>
    </form>
  );
}

export function Overview(): JSX.Element {
  const { address } = useScreen();
  const opened = address.get('open');
  const plans = [
    ...USUAL.filter(({ id }) => id === opened || !address.has('hide', id)),
    ...[...new Set(address.getAll('panel'))].filter((id) => !isUsual(id)).map((id) => counting(id)),
  ];
  const face = (
    <>
      <Icon name="plus" />
      Add a panel
    </>
  );
  return (
    <>
      <Headline withVerdict />
      <Timeline isSmall={false} />
      <div class="panels">
        {plans.map((plan) => (
          <Panel key={plan.id} plan={plan} isOpen={plan.id === opened} remove={hidden(plan.id)} />
        ))}
      </div>
      <div class="add-panel">
        <Menu face={face} label="Add a panel">
          {(close) => <NewPanel taken={plans.map(({ id }) => id)} close={close} />}
        </Menu>
      </div>
    </>
  );
}
