import { groupBy } from '../../text/group-by.js';
import type { Request } from '../site/traffic.js';

/* Takes a source's injections apart, so that those which differ in nothing but their payload can be compared. */

/** What an injection makes a page do if it works. The other rules find attacks whose success no size can show. */
const EFFECTS: Readonly<Record<string, Effect>> = {
  'command-injection': 'runs',
  'template-injection': 'runs',
  'file-inclusion': 'reads',
  'path-traversal': 'reads',
  'nul-injection': 'reads',
  'sql-injection': 'asks',
};

type Effect = 'runs' | 'reads' | 'asks';

export interface Payload {
  readonly request: Request;
  readonly effect: Effect;
  /** The parameter's name, or `''` for a payload in the path or in a header. */
  readonly name: string;
  readonly isInPath: boolean;
  /** Decoded, in lower case. A header is given by the id of its value. */
  readonly text: string;
  /** All of the request that is not payload. It includes the value that the payload was appended to. */
  readonly point: string;
}

/** More of a payload says nothing new, and a log may have thousands that are huge. */
const LONGEST_PAYLOAD = 500;

function placed(request: Request, place: string): Pick<Payload, 'name' | 'text' | 'point'> {
  const { site, method, path, traits, actor } = request;
  if (place === 'path') {
    const text = request.pathText.slice(0, LONGEST_PAYLOAD).toLowerCase();
    return { name: '', text, point: `${site} ${method} ${traits.section}` };
  }
  if (place === 'user-agent' || place === 'referer')
    return { name: '', text: `agent ${actor.agent}`, point: `${site} ${method} ${path} ${request.queryText}` };
  const name = place.replace(/^param:|^query$/, '');
  const pairs = [...new URLSearchParams(request.queryText.toLowerCase())];
  const others = pairs.filter(([key]) => name !== '' && key !== name);
  const own = pairs.filter((pair) => !others.includes(pair));
  const text = own.map((pair) => (name === '' ? pair.join('=') : pair[1])).join('&');
  // In `5 AND 1=1`, the 5 chooses the page even where the rest is ignored. A command or a file's name is all payload.
  const value = /^-?\w*(?=['"); |&`]|$)/.exec(text)?.[0] ?? '';
  const isAppended = /^-?\d/.test(value) || /^-?\w+['");|&`]/.test(text);
  return {
    name,
    text: text.slice(0, LONGEST_PAYLOAD),
    point: `${site} ${method} ${path} ${name} ${isAppended ? value : ''} ${others.join()}`.slice(0, LONGEST_PAYLOAD),
  };
}

/** Parameters that take a command by their name. */
export const TAKES_COMMAND = /^(?:cmd|command|exec|execute|shell|run|c)$/;

function payloadOf(request: Request): Payload | undefined {
  const rule = Object.keys(EFFECTS).find((id) => request.found.some((hit) => hit.rule === id));
  const place = request.found.find((hit) => hit.rule === rule)?.place;
  if (!rule || !place) return undefined;
  return { request, effect: EFFECTS[rule], isInPath: place === 'path', ...placed(request, place) };
}

/**
 * The payloads of a source that were not refused, by the point at which they went in, in the order of time. No rule knows
 * every command, so whatever else it gave to a parameter that takes commands is one too.
 */
export function payloadsByPoint(steps: readonly Request[]): Payload[][] {
  if (steps.every(({ found }) => found.length === 0)) return [];
  const answered = steps.filter(({ status }) => status === 200 || status >= 500);
  const known = answered.map((request) => (request.found.length > 0 ? payloadOf(request) : undefined));
  const shells = new Map(
    known
      .filter((each): each is Payload => each?.effect === 'runs' && TAKES_COMMAND.test(each.name))
      .map(({ request, name }) => [request.path, name]),
  );
  const payloads = answered
    .map((request, i): Payload | undefined => {
      const name = shells.get(request.path);
      if (known[i] || name === undefined || !new URLSearchParams(request.queryText).get(name)) return known[i];
      return { request, effect: 'runs', isInPath: false, ...placed(request, `param:${name}`) };
    })
    .filter((payload) => payload !== undefined);
  return [...groupBy(payloads, ({ point }) => point).values()];
}
