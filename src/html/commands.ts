import { dimension } from '../query/dimensions.js';
import { type Filters, filterArguments } from '../query/filters.js';
import type { PanelFilters } from '../reports/page/panels.js';
import { shellCommand } from '../text/shell.js';
import type { PageContext } from './context.js';
import { html, type Markup } from './markup.js';

/*
 * The commands that rows offer. Repeating a filter allows either value, so a row's own filter cannot simply be added
 * to those of the page: that would widen the selection where it should narrow it.
 */

function listed(values: Filters['where']): string[] {
  return [values ?? []].flat().map(String);
}

function isAbout(where: string, name: string): boolean {
  return dimension(where.slice(0, where.indexOf('='))).id === dimension(name).id;
}

/** The ranges of all statuses that are not in a sorted list such as `401,403` or `5xx`. */
function otherStatuses(statuses: string): string {
  const inside = statuses.split(',').map((each) =>
    each
      .replace(/^(\d)xx$/, '$100-$199')
      .split('-')
      .map(Number),
  );
  const starts = [0, ...inside.map(([low, high = low]) => high + 1)];
  const ends = [...inside.map(([low]) => low - 1), 999];
  return starts
    .flatMap((start, i) => (start <= ends[i] ? [start, ends[i]].map((n) => String(n).padStart(3, '0')).join('-') : []))
    .join(',');
}

/**
 * Joins the page's filters with a list's. A second --status would widen the selection, so it becomes a --not-status.
 */
export function listFilters(page: Filters, { status, 'not-status': excluded, ...rest }: PanelFilters = {}): Filters {
  const clash = status !== undefined && page.status !== undefined;
  return {
    ...page,
    ...rest,
    status: page.status ?? status,
    'not-status': [...listed(page['not-status']), ...listed(clash ? otherStatuses(status) : excluded)],
  };
}

export function commandFor(words: readonly string[], filters: Filters, context: PageContext): string | undefined {
  const { commonArguments } = context;
  return commonArguments && shellCommand(['logsieve', ...words, ...commonArguments, ...filterArguments(filters)]);
}

/** Drops the page's --where filters on these dimensions. A row's own value is narrower, and replaces them. */
export function withoutWhere(filters: Filters, names: readonly string[]): Filters {
  return { ...filters, where: listed(filters.where).filter((where) => !names.some((name) => isAbout(where, name))) };
}

/** The command that lists the requests which have these values, by dimension. */
export function requestsCommand(
  values: Readonly<Record<string, string | null>>,
  context: PageContext,
  filters = context.filters,
): string | undefined {
  const command = commandFor(['requests'], withoutWhere(filters, Object.keys(values)), context);
  const own = Object.entries(values).flatMap(([name, value]) => {
    if (value === null) return ['--absent', name];
    // A dash also stands for the absent value.
    return [...(value === '-' ? ['--not-absent', name] : []), '--where', `${name}=${value}`];
  });
  return command && `${command} ${shellCommand(own)}`;
}

/** The row's flag must narrow the page's flags. So it uses --flag or --where, whichever the page does not use. */
export function flagCommand(flag: string, context: PageContext): string | undefined {
  const { filters } = context;
  const where = listed(filters.where);
  if (listed(filters.flag).length === 0) return commandFor(['requests'], { ...filters, flag }, context);
  if (where.some((each) => isAbout(each, 'flag'))) return undefined;
  return commandFor(['requests'], { ...filters, where: [...where, `flag=${flag}`] }, context);
}

export function commandBox(command: string | undefined): Markup {
  return html`${command !== undefined && html`<code class="command">${command}</code>`}`;
}
