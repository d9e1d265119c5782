// The page is whole without its scripts, which are joined into one and only ever set text. This one sorts, searches and
// folds.

const FOLDED_ROWS = 10;
/** An escape that is not UTF-8 may be in any of these charsets. */
const LEGACY_CHARSETS =
  'windows-1252 windows-1251 windows-1250 windows-1253 windows-1254 windows-1255 windows-1256 windows-1257 windows-874 iso-8859-2 iso-8859-5 iso-8859-7 iso-8859-15 koi8-r koi8-u big5 gbk shift_jis euc-jp euc-kr';

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function inDigits(count) {
  return count.toLocaleString('en');
}

function textOf(cell) {
  return (cell.querySelector('bdi') ?? cell).textContent;
}

/** Letters after an escape are decoded with it, since they can be the second byte of a character. */
function percentDecoded(text, charset) {
  return text.replace(/%[\da-f]{2}[ -~]*/gi, (run) => {
    const bytes = Uint8Array.from(run.match(/%[\da-f]{2}|./gi), (part) =>
      part.length === 3 ? Number.parseInt(part.slice(1), 16) : part.charCodeAt(0),
    );
    try {
      return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    } catch {
      return new TextDecoder(charset).decode(bytes);
    }
  });
}

function folded(text) {
  return text.normalize('NFC').toLowerCase().replaceAll('+', ' ');
}

/** A test for rows that hold every word of the typed text, whichever of the two is encoded. */
function matcherFor(typed) {
  const readings = new Set([typed, ...LEGACY_CHARSETS.split(' ').map((charset) => percentDecoded(typed, charset))]);
  const wordLists = [...readings].map((reading) => folded(reading).split(/\s+/));
  return (text) => {
    const spellings = folded(`${text}\n${percentDecoded(text, 'windows-1252')}`);
    return wordLists.some((words) => words.every((word) => spellings.includes(word)));
  };
}

function compareCells(a, b) {
  if ('value' in a.dataset) return a.dataset.value - b.dataset.value;
  return textOf(a).localeCompare(textOf(b), undefined, { numeric: true });
}

function foldButton(count, unfolded, button) {
  button.hidden = count <= FOLDED_ROWS;
  button.textContent = unfolded ? 'Show fewer' : `Show ${inDigits(count - FOLDED_ROWS)} more`;
}

function enhanceTable(panel) {
  const body = panel.querySelector('tbody');
  const rows = [...body.rows];
  const headers = [...panel.querySelectorAll('thead th')];
  const total = Number(panel.dataset.total ?? rows.length);
  const title = panel.querySelector('h3').firstChild.textContent;
  const search = element('input', { type: 'search', placeholder: 'Search', ariaLabel: `Search ${title}` });
  const more = element('button', { type: 'button', className: 'more' });
  const footer = panel.querySelector('footer');
  const note = Object.assign(footer?.firstChild ?? element('p'), { className: 'found', ariaLive: 'polite' });
  const elsewhere = element('div', { className: 'elsewhere' });
  let unfolded = !footer;
  let sorted = panel.querySelector(`th.${panel.dataset.sort}`) ?? headers[1];
  let ascending = false;

  /**
   * Only the top rows by each ranked column are in the page. Further down, or in another order, values may be missing.
   */
  function describe(typed, count, isRanked) {
    const [here, all] = [inDigits(rows.length), inDigits(total)];
    if (rows.length === total) return typed ? `${inDigits(count)} of ${all} match.` : `All ${all}; none left out.`;
    const left = `${inDigits(total - rows.length)} of the ${all} are not on this page`;
    if (typed) return `${inDigits(count)} of these ${here} rows match. ${left}, and were not searched.`;
    if (!isRanked) return `Only these ${here} rows are sorted; ${left}.`;
    return `Top ${inDigits(count)} of ${all} by ${sorted.textContent}; ${inDigits(total - count)} left out.`;
  }

  function update() {
    const typed = search.value.trim();
    const matches = matcherFor(typed);
    const isRanked = rows.length < total && !ascending && 'ranked' in sorted.dataset;
    const room = isRanked && !typed ? Number(sorted.dataset.ranked) : Infinity;
    let count = 0;
    for (const row of body.rows) {
      row.hidden = count >= room || (typed !== '' && !matches(textOf(row.cells[0])));
      if (!row.hidden) count++;
      row.classList.toggle('folded', !unfolded && !typed && count > FOLDED_ROWS);
    }
    for (const header of headers) header.ariaSort = header === sorted ? (ascending ? 'ascending' : 'descending') : null;
    note.textContent = footer || typed ? describe(typed, count, isRanked) : '';
    const wanted = typed && rows.length < total && panel.dataset.whole;
    elsewhere.dataset.search = wanted ? percentDecoded(typed, 'windows-1252') : '';
    elsewhere.dispatchEvent(new Event('searched', { bubbles: true }));
    foldButton(typed ? 0 : count, unfolded, more);
  }

  function sortBy(header, column) {
    ascending = header === sorted ? !ascending : column === 0;
    sorted = header;
    body.append(...rows.toSorted((a, b) => compareCells(a.cells[column], b.cells[column]) * (ascending ? 1 : -1)));
    update();
  }

  headers.forEach((header, column) => {
    header.replaceChildren(
      element('button', { type: 'button', textContent: header.textContent, onclick: () => sortBy(header, column) }),
    );
  });
  search.addEventListener('input', update);
  more.addEventListener('click', () => {
    unfolded = !unfolded;
    update();
  });
  panel.querySelector('header').append(search);
  if (footer) footer.append(more);
  else panel.append(note);
  panel.append(elsewhere);
  update();
}

/** Clients of high severity are never folded away. */
function foldSuspects(card) {
  const suspects = [...card.querySelectorAll('.suspect')];
  const folding = suspects.slice(FOLDED_ROWS).filter((suspect) => !suspect.querySelector('summary .high'));
  const more = element('button', { type: 'button', className: 'more' });
  let unfolded = true;
  more.onclick = () => {
    unfolded = !unfolded;
    for (const suspect of folding) suspect.classList.toggle('folded', !unfolded);
    foldButton(folding.length + FOLDED_ROWS, unfolded, more);
  };
  more.onclick();
  card.querySelector(':scope > footer')?.append(more);
}

document.querySelectorAll('.panel').forEach(enhanceTable);
document.querySelectorAll('#suspects').forEach(foldSuspects);
