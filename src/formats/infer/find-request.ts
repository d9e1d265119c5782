import { isSiteName } from '../host-names.js';
import { valueTypeOf } from '../value-types.js';
import type { Column } from './column.js';
import type { Roles } from './roles.js';

const PAIRS = /^\??[^ =;]+=[^ ;]*$/;

/** Some logs have both the original URL and a rewritten one. Prefer the original, because only it keeps the query. */
function preferWithQuery(targets: readonly Column[]): Column | undefined {
  const [first] = targets;
  return first?.share(/\?/) === 0
    ? (targets.find((other) => other.share(/\?/) > 0 && other.isNeverAbsent) ?? first)
    : first;
}

function findTarget(roles: Roles): Column | undefined {
  const named = roles.named('target', 'path', 'url');
  if (named.length > 0) return preferWithQuery(named);
  const [paths, urls] = [roles.withType('path'), roles.withType('url')];
  const whole = (columns: Column[]): Column[] =>
    columns.filter(({ values, rows }) => values.length >= 0.9 * rows.length);
  const [afterMethod, beforeProtocol] = [roles.beside(roles.of('method'), 1), roles.beside(roles.of('protocol'), -1)];
  const next = [afterMethod, beforeProtocol].find(
    (column) => column && [...paths, ...(column === afterMethod || paths.length === 0 ? urls : [])].includes(column),
  );
  // With two URL columns, either could be the referer. A later one that stands right before the agent is the referer.
  const own = whole(urls).filter((column, i) => i === 0 || !roles.beside(column, 1)?.is('agent'));
  const target = next ?? preferWithQuery(whole(paths)) ?? (own.length === 1 ? own[0] : undefined);
  const alternatives = whole(paths).filter(({ rows }) => rows.some((path, i) => !target?.rows[i].startsWith(path)));
  if (!next) roles.noteAlternatives('target', alternatives, 'request_uri');
  return target;
}

function findQuery(roles: Roles, target: Column): void {
  const next = roles.beside(target, 1);
  const follows = next && roles.nameless('other').includes(next) && next.share(/^\?|^[^ =]+=\S*$/) >= 0.5;
  // A form's body looks like a query, but a GET request never has one.
  const methods = (roles.of('method') ?? target).rows;
  const isQuery = (column: Column): boolean =>
    column.share(PAIRS) >= 0.8 && column.rows.some((row, i) => /=.*&.*=/.test(row) && methods[i] === 'GET');
  const query =
    roles.named('query').find((column) => column.share(/^[[{]|^\w+ \S/) === 0) ??
    (follows ? next : roles.nameless('other').find(isQuery));
  if (target.share(/\?/) >= 0.1 && !query?.hint) return;
  roles.assign(query, 'query', query?.share(/^\?/) ? 'query' : 'args');
  const open = query ? [] : roles.nameless('other').filter((column) => column.share(PAIRS) >= 0.8);
  if (open.length > 0)
    roles.notes.push(`The query of the target could be ${roles.list(open)}. If it is, ${roles.advice('args')}.`);
}

/** Finds the request line, or the method, target, query and protocol where they are logged apart. */
export function findRequest(roles: Roles): void {
  const versions = roles.named('protocol', 'decimal').filter(({ name }) => /http/i.test(name ?? ''));
  const [line] = [
    ...roles.named('target', 'request'),
    ...roles.withType('request'),
    ...roles.named('method', 'request'),
  ];
  // A message such as `GET /a` is used only if the target has no field of its own.
  if (line && (line.share(/ HTTP\//) > 0 || roles.named('target', 'path', 'url').length === 0)) {
    roles.assign(line, 'target', 'request');
    if (line.share(/ HTTP\//) > 0) return;
  } else {
    const lowerCase = roles
      .named('method')
      .filter((column) => column.share((value) => valueTypeOf(value.toUpperCase()) === 'method') > 0.5);
    roles.assign([...lowerCase, ...roles.withType('method')][0], 'method', 'request_method');
  }
  roles.assign(
    [...roles.named('protocol', 'protocol'), ...roles.withType('protocol'), ...versions][0],
    'protocol',
    'server_protocol',
  );
  const target = roles.of('target') ? undefined : findTarget(roles);
  if (!target) return;
  roles.assign(target, 'target', target.is('url') ? 'request_url' : 'request_uri');
  findQuery(roles, target);
}

/** IIS and its imitators write `+` for each space, and CloudFront writes `%20`. */
function agentVariable(agent: Column): string {
  if (agent.share(/ /) > 0) return 'http_user_agent';
  if (agent.share(/%20/) > 0) return 'user_agent_encoded';
  return agent.share(/\+\(/) > 0 ? 'user_agent_plus' : 'http_user_agent';
}

/** Finds the user agent and the referer. Clients may send anything for these, so their place counts too. */
export function findHeaders(roles: Roles): void {
  const best = (columns: Column[]): Column | undefined =>
    columns.toSorted((a, b) => b.share(/^Mozilla/) - a.share(/^Mozilla/) || b.distinct - a.distinct)[0];
  const isText = (column: Column): boolean => column.is('agent', 'other', 'absent');
  // A server's own name, such as `nginx/1.26`, looks like a user agent.
  const agents = roles
    .withType('agent')
    .filter((column) => column.share(/^(?:nginx|apache|openresty|php|microsoft-iis)\//i) < 1);
  let agent =
    roles.named('agent').find((column) => isText(column) && (!column.is('absent') || agents.length === 0)) ??
    best(agents.filter((column) => /^$|agent|ua$/i.test(column.name ?? '') || column.share(/^Mozilla/) > 0));
  const urls = roles.withType('url').filter((column) => column.share(/^\w+:\/\/[\d.]+:\d+\/?$/) < 0.5);
  const target = roles.of('target');
  // A URL that always ends with the target only repeats the request, and is not the referer.
  const others = urls.filter(
    ({ rows }) => !rows.every((url, i) => target?.rows[i] !== '/' && url.endsWith(target?.rows[i] ?? '\n')),
  );
  const referer =
    roles
      .named('referer', 'url', 'absent', 'other', 'path', 'host')
      .find((column) => !column.is('other') || /refer/i.test(column.name ?? '')) ??
    urls.find((column) => column === roles.beside(agent, -1) && (column.isQuoted || others.includes(column))) ??
    others.find((column) => (!column.name && column.share(/\/\/.*\//) > 0) || !column.isNeverAbsent);
  // If the sample has no referer at all, its place is the first quoted field after the status.
  const status = roles.of('status');
  const firstQuoted = roles.columns.find((column) => column.isQuoted && status && roles.isBefore(status, column));
  const afterReferer = roles.beside(referer ?? (firstQuoted?.is('absent') ? firstQuoted : undefined), 1);
  if (
    !agent &&
    afterReferer &&
    (afterReferer.isQuoted || afterReferer.share(/ /) > 0) &&
    roles.nameless('other').includes(afterReferer) &&
    afterReferer.share(/^[A-Za-z].*[a-z]{3}/) > 0.5 &&
    afterReferer.share(/=|^\w+\/[a-z]+/) === 0
  )
    agent = afterReferer;
  if (agent) roles.assign(agent, 'agent', agentVariable(agent));
  roles.assign(referer, 'referer', 'http_referer');
}

/** Finds the site's name. */
export function findHost(roles: Roles): void {
  const named = roles.named('host', 'host', 'address', 'other', 'absent');
  // Keys such as `hostname` often name the machine, and then another key names the site.
  const isMachine = (column: Column): boolean =>
    !/^(?:http.?host|v.?host|server.?name|.*authority|(?:.*\.)?host)$/i.test(column.name ?? '') ||
    column.share(/ /) > 0;
  const unnamed = roles
    .withType('host')
    .filter(
      (column) =>
        column.share(/\.(?:internal|local|localdomain)\b|:(?!80$|443$)\d+$/) < 1 ||
        roles.isBefore(column, roles.of('target')),
    );
  const referers = roles.of('referer')?.values ?? [];
  const isReferredTo = (column: Column): boolean => column.share((name) => isSiteName(name, referers)) > 0;
  const sites = named.filter((column) => column.is('host'));
  const header = sites.find(({ name }) => /http.?host$/i.test(name ?? ''));
  const isOtherThanHeader = (column: Column): boolean =>
    header?.rows.every((host, i) => !host.startsWith(column.rows[i])) === true;
  const host =
    sites
      .filter((column) => !isOtherThanHeader(column))
      .find((column) => !/^hostname$/i.test(column.name ?? '') || !roles.columns.some(({ name }) => name === 'pid')) ??
    unnamed.find(isReferredTo) ??
    unnamed.find(({ name }) => name === undefined) ??
    named.find((column) => !isMachine(column)) ??
    roles.columns.find((column) => column.is('host') && !roles.variables.has(column) && isReferredTo(column));
  roles.assign(host, 'host', 'host');
  if (!host || host.name || isReferredTo(host)) return;
  const alternatives = unnamed.filter(({ rows }) =>
    rows.some((name, i) => name !== '-' && !name.startsWith(host.rows[i])),
  );
  roles.noteAlternatives('host', alternatives, 'host');
}
