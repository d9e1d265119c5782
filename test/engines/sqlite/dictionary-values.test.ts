import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { codesOf } from '../../../src/engines/sqlite/dictionary/codes.js';
import { Dictionaries } from '../../../src/engines/sqlite/dictionary/dictionaries.js';
import { routeMapper } from '../../../src/engines/sqlite/dictionary/routes.js';
import { ValueReader } from '../../../src/engines/sqlite/dictionary/value-reader.js';
import { SqliteEngine } from '../../../src/engines/sqlite/engine.js';
import { globSql } from '../../../src/engines/sqlite/sql/glob.js';
import { dictionaryOf, idColumn, Statement, tableSql } from '../../../src/engines/sqlite/sql/statement.js';
import { Logsieve } from '../../../src/index.js';
import { clientsCondition } from '../../../src/query/conditions.js';
import { dimension } from '../../../src/query/dimensions.js';
import { attribute, binary, equals, expression, not, present } from '../../../src/query/expression.js';
import { idLimit } from '../../../src/store/columns/dictionaries.js';
import { connect, type Database } from '../../../src/store/sqlite/database.js';
import { containsGlob, sqliteGlob } from '../../../src/text/glob.js';
import { IDENTIFIERS } from '../../../src/url/identifiers.js';
import { routePatterns } from '../../../src/url/route.js';
import { sharedWorkspace } from '../../support/fixtures.js';
import { logLine } from '../../support/logs.js';

/* What is worked out from batches of a dictionary must be what its SQL gives, row for row. */

const space = sharedWorkspace();
const joined = (pieces, separator, maxLength) => fc.array(pieces, { maxLength }).map((some) => some.join(separator));
const madeOf = (characters, maxLength) => joined(fc.constantFrom(...characters), '', maxLength);
const redrawn = (text) =>
  fc
    .array(fc.nat(9), { minLength: text.length, maxLength: text.length })
    .map((digits) => text.replace(/\d/g, (_, at) => digits[at]));
const KNOWN = [
  ...IDENTIFIERS.flatMap(({ examples, lookAlikes }) => [...examples, ...lookAlikes]),
  ...['403.html', '503.html;jsessionid=A1', 'x25519', `0x${'ab'.repeat(9)}`, 'Products(17)', '17:cancel', '9@2x.png'],
  ...['1'.repeat(2048), '1'.repeat(2049), 'f'.repeat(15), 'f'.repeat(16), 'a.abcdefghijkl', 'a.abcdefghijklm'],
  ...['.css', 'x.CSS', 'x.', '%C3%B6.js', 'x.j%C3%B6', '%61', 'a', 'k%F6', 'k%C3%B6', 'a%20b', '%2F', '%00', '%'],
];
const segment = fc.oneof(
  fc.constantFrom(...KNOWN),
  fc.constantFrom(...KNOWN).chain(redrawn),
  madeOf('ab019', 8),
  madeOf('af09-', 38),
  madeOf('avxZ0125-_.', 18),
);
const component = joined(
  fc.constantFrom('q', 'id', '%71', '7', '+', '%26', '%3D', '%C3%B6', '%F6', '\\xF6', '%', '='),
  '',
  2,
);
const octet = fc.oneof(fc.nat(255), fc.constantFrom(0, 10, 255, 256, '01', ''));
const request = fc.record({
  client: fc.oneof(
    fc.tuple(fc.constantFrom(10, 192), fc.nat(3), octet, octet).map((octets) => octets.join('.')),
    fc.constantFrom('-', '::ffff:10.1.2.3', '2001:db8::1', 'host.example', '10.1.2', '10.1.2.3.4'),
  ),
  origin: fc.constantFrom('', '', '', 'http://example.org'),
  path: joined(segment, '/', 3),
  query: fc.option(joined(joined(component, '=', 2), '&', 3)),
  referer: joined(fc.constantFrom('a', '%61', '+', '%F6', '\\xC3\\xB6', '%C3%B6'), '', 3),
});

let engine: SqliteEngine;
let db: Database;

beforeAll(async () => {
  const lines = fc.sample(request, { seed: 19, numRuns: 6000 }).map(({ client, origin, path, query, referer }) => {
    const target = `${origin}/${path}${query === null ? '' : `?${query}`}`;
    return logLine({ client, target, referer: `https://example.org/?${referer}` });
  });
  await new Logsieve({ db: space.db }).import([space.write('a.log', lines.join(''))], { logFormat: 'combined' });
  // Pruning leaves gaps among the ids.
  const writer = connect(space.db);
  writer.exec('DELETE FROM paths WHERE id % 7 = 3 AND id > 2048');
  writer.close();
  engine = await SqliteEngine.open(space.db);
  db = engine.db;
});
afterAll(() => engine.close());

/** Each id with what the plain SQL gives for it. */
function bySql(value) {
  const [statement, table] = [new Statement('hits'), dictionaryOf(value)];
  const { sql, parameters } = statement.finish(
    `SELECT ${idColumn(table)}, ${statement.together([value])} FROM ${tableSql(table)}`,
  );
  return db.prepare(sql).raw().all(parameters);
}

/** For each id, the first that has the same value. */
function firstAlike(rows) {
  const firsts = new Map(rows.toReversed().map(([id, value]) => [value, id]));
  return rows.map(([, value]) => firsts.get(value));
}

function coded(connection, value, wanted, keptBytes) {
  const table = dictionaryOf(value);
  const [reader, limit] = [new ValueReader(connection, table, [value]), idLimit(connection, table)];
  const texts = new Dictionaries(connection).texts(table, [value], wanted);
  return codesOf(texts, reader, limit, wanted?.length ?? limit, keptBytes);
}

const param = (name) => expression('param', { name });
const NAMED_ROUTE = dimension('route').expression({ routes: routePatterns(['/a/:name', '/kö/*', '/:one']) });
const DERIVED = {
  'a route with patterns': NAMED_ROUTE,
  ...Object.fromEntries(
    ['route', 'extension', 'static', 'client_key', 'network'].map((name) => [name, attribute(name)]),
  ),
  'prefix:1': expression('pathPrefix', { depth: 1 }),
  'prefix:2': expression('pathPrefix', { depth: 2 }),
  'param:q': param('q'),
  'param:ö': param('ö'),
  'param: ': param(' '),
};

test.each(Object.entries(DERIVED))('%s is the same in batches as row by row', (_, value) => {
  const read = [];
  for (const texts of new Dictionaries(db).texts(dictionaryOf(value), [value], undefined))
    for (const [i, id] of texts.ids.entries())
      read.push([id, texts.isNull(i) ? null : texts.bytes.toString('utf8', texts.start(i), texts.ends[i])]);
  const expected = bySql(value).map(([id, own]) => [id, own === null ? null : String(own)]);
  expect(new Set(expected.map(([, own]) => own)).size).toBeGreaterThan(2);
  expect(read).toEqual(expected);
});

test('routes are taken from the bytes', () => {
  expect([attribute('route'), NAMED_ROUTE, attribute('path')].map((value) => routeMapper(value) !== undefined)).toEqual(
    [true, true, false],
  );
});

test.each(['q', 'id', '7', 'ö', ' ', 'q '])('the parameter "%s" is found without decoding every query', (name) => {
  const decoded = db.prepare('SELECT id, parameter(raw, reading, ?) FROM queries').raw().all(name);
  expect(decoded.some(([, value]) => value !== null)).toBe(true);
  expect(bySql(param(name))).toEqual(decoded);
});

test.each([2 ** 20, 2000, 0])(
  'ids have one code just if they have one value, with room for %s bytes of text',
  (bytes) => {
    for (const value of [attribute('path'), attribute('query'), attribute('route'), param('q')]) {
      const rows = bySql(value);
      for (const some of [undefined, rows.filter(([id]) => id % 3 > 0)]) {
        const wanted = some && Int32Array.from(some, ([id]) => id);
        const { byId, ids } = coded(db, value, wanted, bytes);
        expect(firstAlike((some ?? rows).map(([id]) => [id, byId[id]]))).toEqual(firstAlike(some ?? rows));
        expect((some ?? rows).every(([id]) => byId[ids[byId[id]]] === byId[id])).toBe(true);
      }
    }
  },
);

test('queries with one code have the same names', () => {
  const names = expression('each', { list: 'param' });
  const { byId, ids } = coded(db, names, undefined, 2000);
  const lists = new Map(bySql(names));
  expect([...lists.keys()].map((id) => lists.get(ids[byId[id]]))).toEqual([...lists.values()]);
  expect(ids.length).toBeLessThan(lists.size);
});

test('values whose hashes agree are still told apart', () => {
  // Among this many, some ten pairs have one hash.
  const many = connect(':memory:');
  many.exec(`CREATE TABLE clients (id INTEGER PRIMARY KEY, address TEXT);
    WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 299999)
    INSERT INTO clients SELECT i, printf('%06d.%06d', i, i * 7919 % 1000003) FROM n`);
  const { ids } = coded(many, attribute('client'), undefined, 2 ** 21);
  expect(ids.filter((id) => id >= 0)).toHaveLength(300_000);
  many.close();
});

test.each([
  ...['client', 'path', 'referer', 'referer_text'].map(attribute),
  expression('targetPart', { part: 'path' }),
])('all ids with one value get the same canonical id: %j', (value) => {
  const offsets = new Dictionaries(db).canonicalOffsets(dictionaryOf(value), value);
  const rows = bySql(value);
  expect(rows.map(([id]) => id + (offsets[id] ?? 0))).toEqual(firstAlike(rows));
});

test('conditions on derived values hold for the ids that SQL finds', () => {
  const conditions = [
    ...[equals('route', '/:id'), equals('static', 1), equals('extension', 'css'), equals('network', '10.1.0.0/24')],
    ...[present(param('id')), binary(param('q'), '=', ''), binary(param('q'), '=', 'ö')],
    ...[['10.1.0.0/16'], ['10.2.0.0/15', '2001:db8::/32', '192.0.0.0/23'], ['::/0']].map(clientsCondition),
    binary(NAMED_ROUTE, '=', '/:one'),
    expression('glob', { glob: '*:id*' }, attribute('route')),
  ];
  for (const condition of conditions.flatMap((each) => [each, not(each)])) {
    const verdicts = bySql(condition);
    const expected = verdicts.flatMap(([id, verdict]) => (verdict === 1 ? id : []));
    const passing = new Dictionaries(db).passing(dictionaryOf(condition), condition, () => undefined);
    expect(expected.length).toBeGreaterThan(0);
    // No request has an id whose row was deleted, so those may have either mark.
    expect(verdicts.flatMap(([id]) => (passing[id] === 1 ? id : []))).toEqual(expected);
  }
});

test('a glob matches the same by way of LIKE', () => {
  const text = madeOf([...'aAbkKöÖß%_\\*?[]^!-/', '\u212a', '😀'], 4);
  const glob = fc.oneof(
    text.map(containsGlob),
    fc.tuple(text, text, text).map(([start, inner, end]) => start + containsGlob(inner) + end),
    joined(fc.constantFrom('*', '[aA]', '[aa]', '[a]', '[a-b]', '[!a]', '[]a]', '[', ']', 'a', '?'), '', 5),
  );
  const texts = JSON.stringify([null, ...fc.sample(text, { seed: 1, numRuns: 400 })]);
  fc.assert(
    fc.property(glob, (pattern) => {
      const statement = new Statement('hits');
      const bind = (each) => statement.bind(each);
      const { sql, parameters } = statement.finish(
        `SELECT value FROM json_each(${bind(texts)})
        WHERE ${globSql('value', pattern, bind)} IS NOT (value GLOB ${bind(sqliteGlob(pattern))})`,
      );
      expect(db.prepare(sql).pluck().all(parameters)).toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
