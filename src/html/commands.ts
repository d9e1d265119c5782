import type { Change } from '../components/address.js';
import { dimension } from '../query/dimensions.js';
import { type Filters, filterArguments, SWITCH_NAMES } from '../query/filters.js';
import { shellCommand } from '../text/shell.js';
import type { Page } from './context.js';

/* Where the explorer has a link, the page has a command. Both come from the same changes to the filters. */

/** A row's value must replace a filter on its dimension, whichever alias named that. */
function withPlainName(where: string): string {
  const at = where.indexOf('=');
  return dimension(where.slice(0, at)).id.replace(/:$/, '') + where.slice(at);
}

function addressOf({ since: _, until: __, ...filters }: Filters): URLSearchParams {
  const pairs = Object.entries(filters).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, name === 'where' ? withPlainName(String(value)) : String(value)]),
  );
  return new URLSearchParams(pairs);
}

/** Undefined if no command can name the page's requests. */
export function commandFor(
  { sourceArguments, periodArguments, filters }: Page,
  words: readonly string[],
  ...changes: Change[]
): string | undefined {
  if (!sourceArguments) return undefined;
  const address = addressOf(filters);
  for (const change of changes) change(address);
  const own = [...address].flatMap(([name, value]) =>
    filterArguments({ [name]: SWITCH_NAMES.some((each) => each === name) ? value === 'true' : value }),
  );
  return shellCommand(['logsieve', ...words, ...sourceArguments, ...periodArguments, ...own]);
}
