import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { adding, between, removing, setting } from '../../components/address.js';
import { Icon, IconButton } from '../../components/icon.js';
import { shortened, visible } from '../../components/wording.js';
import { apiUrl, type Failure, fetchAnswer } from '../state/api.js';
import { type Chip, chipsIn, inverted, unfiltered } from '../state/filters.js';
import { periodText } from '../state/period.js';
import { useScreen } from '../state/screen.js';
import { go } from '../state/url-state.js';
import { Field } from './field.js';
import { Menu } from './menu.js';

function FilterChip({ chip }: { chip: Chip }): JSX.Element {
  const { name, given, isExcluded, subject, value } = chip;
  const words = `${isExcluded ? 'not ' : ''}${shortened(subject)}`;
  const text = (
    <>
      <span class="subject">{words}</span> <bdi>{shortened(value)}</bdi>
    </>
  );
  return (
    <span class={`chip ${isExcluded ? 'excluded' : ''}`}>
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
    </span>
  );
}

/** Why the server cannot apply a filter. Its words name options, which here are just filters. */
function refusalOf(name: string, value: string): Promise<string | undefined> {
  return fetchAnswer<'filters'>(apiUrl('filters', { [name]: value })).then(
    () => undefined,
    ({ status, message }: Failure) => (status === 400 ? visible(message.replace(/ --(?=[a-z])/g, ' ')) : undefined),
  );
}

function NewFilter({ close }: { close: () => void }): JSX.Element {
  const { filters, switches } = useScreen().about;
  const [name, setName] = useState(filters[0].name as string);
  const isSwitch = switches.some((each) => each.name === name);
  const [mistake, setMistake] = useState<{ message: string }>();
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement, event.submitter);
    const isExcluded = form.has('exclude');
    const value = String(form.get('value')).trim();
    const refusal = isSwitch ? undefined : await refusalOf(name, value);
    if (refusal) return setMistake({ message: refusal });
    go(isSwitch ? setting({ [name]: String(!isExcluded) }) : adding(isExcluded ? `not-${name}` : name, value));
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
      {!isSwitch && <Field label="Value" name="value" required mistake={mistake} />}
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

export function FilterBar(): JSX.Element {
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
            <span title={`${period}, in ${about.timezone}`}>{period}</span>
            <IconButton name="close" label="Remove filter on time" onClick={() => go(between(undefined, undefined))} />
          </li>
        )}
        {chips.map((some) => (
          <li key={some[0].choice} class="alternatives">
            {some.flatMap((chip, i) => [i > 0 && ' or ', <FilterChip key={chip.given} chip={chip} />])}
          </li>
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
    </div>
  );
}
