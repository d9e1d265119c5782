import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { adding, between, removing, setting } from '../../components/address.js';
import { Icon, IconButton } from '../../components/icon.js';
import { shortened } from '../../components/wording.js';
import { type Chip, chipsIn, inverted, unfiltered } from '../state/filters.js';
import type { Live } from '../state/live.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { Menu } from './menu.js';
import { periodText } from './period-menu.js';

function FilterChip({ chip }: { chip: Chip }): JSX.Element {
  const { name, given, isExcluded, subject, value } = chip;
  const words = `${isExcluded ? 'not ' : ''}${shortened(subject)}`;
  const text = (
    <>
      <span class="subject">{words}</span> <bdi>{shortened(value)}</bdi>
    </>
  );
  return (
    <li class={`chip ${isExcluded ? 'excluded' : ''}`}>
      {name === 'q' ? (
        <span>{text}</span>
      ) : (
        <button
          type="button"
          title={isExcluded ? 'Keep only these instead' : 'Exclude these instead'}
          onClick={() => go(inverted(chip))}
        >
          {text}
        </button>
      )}
      <IconButton
        name="close"
        label={`Remove filter ${words} ${shortened(value)}`}
        onClick={() => go(removing(name, given))}
      />
    </li>
  );
}

function NewFilter({ close }: { close: () => void }): JSX.Element {
  const { filters, switches } = useScreen().about;
  const [name, setName] = useState(filters[0].name as string);
  const isSwitch = switches.some((each) => each.name === name);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement, event.submitter);
    const isExcluded = form.has('exclude');
    go(
      isSwitch
        ? setting({ [name]: String(!isExcluded) })
        : adding(isExcluded ? `not-${name}` : name, String(form.get('value'))),
    );
    close();
  };
  const all = [...filters.filter((each) => each.name !== 'search'), ...switches];
  return (
    <form onSubmit={submit}>
      <label>
        Filter
        <select value={name} onChange={({ currentTarget }) => setName(currentTarget.value)}>
          {all.map((each) => (
            <option key={each.name}>{each.name}</option>
          ))}
        </select>
      </label>
      {!isSwitch && (
        <label>
          Value
          <input name="value" required spellcheck={false} autocapitalize="off" />
        </label>
      )}
      <p class="soft">{all.find((each) => each.name === name)?.about}</p>
      <div class="buttons">
        <button type="submit" class="button primary">
          Keep these
        </button>
        <button type="submit" class="button" name="exclude">
          Exclude these
        </button>
      </div>
    </form>
  );
}

export function FilterBar({ live }: { live: Live }): JSX.Element {
  const screen = useScreen();
  const { address, about } = screen;
  const [chips, period] = [chipsIn(address, about), periodText(screen)];
  const face = (
    <>
      <Icon name="plus" />
      Filter
    </>
  );
  return (
    <div class="filter-bar">
      <ul aria-label="Filters">
        {period && (
          <li class="chip">
            <span>{period}</span>
            <IconButton name="close" label="Remove filter on time" onClick={() => go(between(undefined, undefined))} />
          </li>
        )}
        {chips.map((chip) => (
          <FilterChip key={`${chip.name}=${chip.given}`} chip={chip} />
        ))}
      </ul>
      <Menu face={face} class="button quiet" label="Add a filter">
        {(close) => <NewFilter close={close} />}
      </Menu>
      {chips.length > 0 || period ? (
        <button type="button" class="button quiet" onClick={() => go(unfiltered(about))}>
          Clear all
        </button>
      ) : (
        <span class="soft hint">Click a value to filter by it, or a number to see its requests.</span>
      )}
      {live.isBehind && (
        <button type="button" class="pill" onClick={live.catchUp}>
          New data: refresh
        </button>
      )}
    </div>
  );
}
