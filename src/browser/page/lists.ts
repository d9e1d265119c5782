import { groupDigits } from '../../text/numbers.js';
import { shellCommand } from '../../text/shell.js';
import { commandBox } from './commands.js';
import { element } from './element.js';
import { matcherFor, percentDecoded } from './search.js';

const FOLDED_ROWS = 10;
/** A shorter list is taken in at a glance, and needs no search. */
const SEARCHED_ROWS = 6;

function textOf(cell: Element): string {
  return (cell.querySelector('bdi') ?? cell).textContent;
}

function compareCells(a: HTMLElement, b: HTMLElement): number {
  if (a.dataset.value !== undefined) return Number(a.dataset.value) - Number(b.dataset.value);
  return textOf(a).localeCompare(textOf(b), undefined, { numeric: true });
}

function foldButton(): HTMLButtonElement {
  return element('button', { type: 'button', className: 'unfold' });
}

function showFolding(button: HTMLElement, foldable: number, isUnfolded: boolean): void {
  button.hidden = foldable <= 0;
  button.textContent = isUnfolded ? 'Show fewer' : `Show ${groupDigits(foldable)} more`;
}

/** The command that searches all of a list. */
function searchCommand(whole: string, typed: string): HTMLElement {
  const searches = percentDecoded(typed)
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => shellCommand(['grep', '-iF', '--', word]));
  return commandBox([whole, ...searches].join(' | '));
}

/** Lets a list be sorted, searched and unfolded. */
export function enhanceList(card: Element): void {
  const body = card.querySelector('tbody') as HTMLTableSectionElement;
  const rows = [...body.rows];
  const headers = [...card.querySelectorAll<HTMLElement>('thead th')];
  const footer = card.querySelector('footer');
  const total = Number(footer?.dataset.total ?? rows.length);
  const search = element('input', { type: 'search', placeholder: 'Search', ariaLabel: `Search ${card.ariaLabel}` });
  const [more, elsewhere] = [foldButton(), element('div', { className: 'elsewhere' })];
  const note = Object.assign(footer?.firstElementChild ?? element('p'), { ariaLive: 'polite' });
  let sorted = headers.find(({ ariaSort }) => ariaSort) ?? headers[1];
  let [isUnfolded, isAscending] = [!footer, false];

  /** Only the top rows by each ranked column are here. Further down, or in another order, values may be missing. */
  function describe(typed: string, count: number, isRanked: boolean): string {
    const [found, here, all] = [count, rows.length, total].map(groupDigits);
    if (rows.length === total) return typed ? `${found} of ${all} match.` : `All ${all}; none left out.`;
    const left = `${groupDigits(total - rows.length)} of the ${all} are not on this page`;
    if (typed) return `${found} of these ${here} rows match. ${left}, and were not searched.`;
    if (!isRanked) return `Only these ${here} rows are sorted; ${left}.`;
    return `Top ${found} of ${all} by ${sorted.textContent.toLowerCase()}; ${groupDigits(total - count)} left out.`;
  }

  function update(): void {
    const typed = search.value.trim();
    const matches = matcherFor(typed);
    const isRanked = rows.length < total && !isAscending && 'ranked' in sorted.dataset;
    const room = isRanked && !typed ? Number(sorted.dataset.ranked) : Infinity;
    let count = 0;
    for (const row of body.rows) {
      row.hidden = count >= room || (typed !== '' && !matches(textOf(row.cells[0])));
      if (!row.hidden) count++;
      row.classList.toggle('folded', !isUnfolded && !typed && count > FOLDED_ROWS);
    }
    for (const header of headers)
      header.ariaSort = header === sorted ? (isAscending ? 'ascending' : 'descending') : null;
    note.textContent = describe(typed, count, isRanked);
    const whole = typed && rows.length < total && footer?.dataset.whole;
    elsewhere.replaceChildren(whole ? searchCommand(whole, typed) : '');
    showFolding(more, typed ? 0 : count - FOLDED_ROWS, isUnfolded);
  }

  headers.forEach((header, column) => {
    const onclick = (): void => {
      isAscending = header === sorted ? !isAscending : column === 0;
      sorted = header;
      body.append(...rows.toSorted((a, b) => compareCells(a.cells[column], b.cells[column]) * (isAscending ? 1 : -1)));
      update();
    };
    header.replaceChildren(element('button', { type: 'button', textContent: header.textContent, onclick }));
  });
  search.oninput = update;
  more.onclick = () => {
    isUnfolded = !isUnfolded;
    update();
  };
  if (footer && total >= SEARCHED_ROWS) card.querySelector('header')?.append(search);
  footer?.append(more);
  card.append(elsewhere);
  update();
}

/** Clients of high severity are never folded away. */
export function foldSuspects(card: Element): void {
  const suspects = [...card.querySelectorAll('.suspect')];
  const folding = suspects.slice(FOLDED_ROWS).filter((suspect) => !suspect.querySelector('summary .high'));
  const more = foldButton();
  let isUnfolded = true;
  more.onclick = () => {
    isUnfolded = !isUnfolded;
    for (const suspect of folding) suspect.classList.toggle('folded', !isUnfolded);
    showFolding(more, folding.length, isUnfolded);
  };
  more.click();
  card.querySelector(':scope > footer')?.append(more);
}
