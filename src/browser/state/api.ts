import type { AnswerOf, RouteName } from '../../serve/api/routes.js';
import { currentUrlState } from './url-state.js';

export type Query = Readonly<Record<string, string | number | boolean | readonly string[] | null | undefined>>;

/** The server refused a request. Status 0 means that it did not answer. */
export class Failure extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Relative to the page, which may be under a proxy's prefix. */
export function apiUrl(name: RouteName, query: Query): string {
  const pairs = Object.entries({ ...query, token: currentUrlState().get('token') }).flatMap(([key, values]) =>
    [values ?? []].flat().map((value) => [key, String(value)]),
  );
  return `api/${name}?${new URLSearchParams(pairs)}`;
}

export async function fetchAnswer<Name extends RouteName>(url: string, signal?: AbortSignal): Promise<AnswerOf<Name>> {
  const response = await fetch(url, { signal }).catch(() => undefined);
  const text = await response?.text().catch(() => undefined);
  if (!response || text === undefined) throw new Failure(0, 'The server did not answer.');
  const isOurs = response.headers.get('Content-Type')?.startsWith('application/json');
  if (isOurs && response.ok) return JSON.parse(text);
  if (isOurs) throw new Failure(response.status, JSON.parse(text).error);
  // Anything else is Node's refusal of a URL that is too long, or a proxy speaking for a server that is gone.
  if (response.status === 431) throw new Failure(431, text);
  throw new Failure(response.status >= 502 ? 0 : response.status, `The request was refused (${response.status}).`);
}
