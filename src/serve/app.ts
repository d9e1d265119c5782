import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { errorMessage, UsageError } from '../errors.js';
import { jsonCell } from '../output/cells.js';
import { FILTER_PARAMETERS, Parameters } from './api/parameters.js';
import { Refusal, type Route } from './api/route.js';
import { ROUTES, type RouteName } from './api/routes.js';
import { type Access, admit, SAFETY_HEADERS } from './guards.js';
import { assets } from './page.js';
import type { Job } from './query-pool.js';

type Server = { Bindings: HttpBindings };

/** Yields the pieces of an answer, and returns the last. */
export type RunJob = (job: Job, signal: AbortSignal) => AsyncGenerator<string, string>;

/** Those with an extension are downloads. */
const FORMATS: Readonly<Record<Job['format'], { readonly type: string; readonly extension?: string }>> = {
  json: { type: 'application/json' },
  csv: { type: 'text/csv', extension: 'csv' },
  markdown: { type: 'text/markdown', extension: 'md' },
};

function formatsOf({ table, markdown }: Route): Job['format'][] {
  return ['json', ...(table ? (['csv'] as const) : []), ...(markdown ? (['markdown'] as const) : [])];
}

const typed = (type: string): Record<string, string> => ({ 'Content-Type': `${type}; charset=utf-8` });

/** The first piece is awaited, so that a query that fails at once has a status that says so. */
async function bodyOf(pieces: AsyncGenerator<string, string>): Promise<string | ReadableStream<Uint8Array>> {
  const first = await pieces.next();
  if (first.done) return first.value;
  return new ReadableStream({
    start: (stream) => stream.enqueue(Buffer.from(first.value)),
    async pull(stream) {
      const { value, done } = await pieces.next();
      stream.enqueue(Buffer.from(value));
      if (done) stream.close();
    },
  });
}

async function answer(context: Context<Server>, name: RouteName, run: RunJob): Promise<Response> {
  const route: Route = ROUTES[name];
  const query = new URL(context.req.url).search;
  const parameters = new Parameters(query);
  parameters.allowOnly([...route.parameters, ...(route.isFiltered ? FILTER_PARAMETERS : []), 'format', 'token']);
  const format = parameters.choice('format', formatsOf(route)) ?? 'json';
  const dropped = new AbortController();
  context.env.outgoing.on('close', () => dropped.abort());
  const body = await bodyOf(run({ name, query, format }, dropped.signal));
  const { type, extension } = FORMATS[format];
  const file = ['logsieve', name, parameters.description()].filter(Boolean).join('-');
  if (extension) context.header('Content-Disposition', `attachment; filename="${file}.${extension}"`);
  return new Response(body, context.body(null, 200, typed(type)));
}

function refuse(error: Error, context: Context<Server>): Response {
  const status = error instanceof Refusal ? error.status : error instanceof UsageError ? 400 : 500;
  if (status === 405) context.header('Allow', 'GET, HEAD');
  if (status === 401) context.header('WWW-Authenticate', 'Bearer');
  // A body that was sent is never read.
  if (!context.env.incoming.complete) context.header('Connection', 'close');
  return context.req.path.startsWith('/api/')
    ? context.body(jsonCell({ error: errorMessage(error) }), status, typed('application/json'))
    : context.text(`${errorMessage(error)}\n`, status);
}

export function explorerApp(access: Access, run: RunJob): Hono<Server> {
  const prefix = access.publicUrl?.pathname ?? '/';
  // Some proxies take their prefix off, and some pass it on.
  const getPath = (request: Request): string => {
    const { pathname } = new URL(request.url);
    const isOwn = own.has(pathname);
    return !isOwn && pathname.startsWith(prefix) ? pathname.slice(prefix.length - 1) : pathname;
  };
  const app = new Hono<Server>({ getPath });
  app.use((context, next) => {
    for (const [name, value] of Object.entries(SAFETY_HEADERS)) context.header(name, value);
    admit(context.env.incoming, new URL(context.req.url), access);
    return next();
  });
  for (const [path, { type, text }] of assets(access.token))
    app.get(path, (context) => context.body(text, 200, typed(type)));
  for (const name of Object.keys(ROUTES) as RouteName[])
    app.get(`/api/${name}`, (context) => answer(context, name, run));
  const own = new Set(app.routes.map(({ path }) => path));
  app.notFound((context) => refuse(new Refusal(404, 'There is nothing at this path.'), context));
  return app.onError(refuse);
}
