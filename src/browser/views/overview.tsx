import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { adding, type Change, removing } from '../../components/address.js';
import { Icon } from '../../components/icon.js';
import { labelOf } from '../../components/wording.js';
import { PANEL_GROUPS, PANELS, type PanelPlan } from '../../reports/page/panel-plans.js';
import { Menu } from '../parts/menu.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { Headline } from './headline.js';
import { Panel } from './panel.js';
import { Timeline } from './timeline.js';

const isUsual = (id: string): boolean => PANEL_GROUPS.overview.some((usual) => usual === id);
const shown = (id: string): Change => (isUsual(id) ? removing('hide', id) : adding('panel', id));
const hidden = (id: string): Change => (isUsual(id) ? adding('hide', id) : removing('panel', id));

function NewPanel({ taken, close }: { taken: readonly string[]; close: () => void }): JSX.Element {
  const plans = Object.entries<PanelPlan>(PANELS).filter(
    ([id, { filters, sort }]) => isUsual(id) || filters || sort !== 'requests',
  );
  const choices = [
    ...useScreen().about.dimensions.filter(({ is_available }) => is_available),
    ...plans.map(([name, { title, about }]) => ({ name, about: about ? `${title}: ${about}` : title, argument: null })),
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
        Count by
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
  const ids = [
    ...PANEL_GROUPS.overview.filter((id) => id === address.get('open') || !address.has('hide', id)),
    ...[...new Set(address.getAll('panel'))].filter((id) => !isUsual(id)),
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
        {ids.map((id) => (
          <Panel key={id} id={id} remove={hidden(id)} />
        ))}
      </div>
      <div class="add-panel">
        <Menu face={face} label="Add a panel">
          {(close) => <NewPanel taken={ids} close={close} />}
        </Menu>
      </div>
    </>
  );
}
