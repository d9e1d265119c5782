import { appendFileSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { addressesIn } from '../../src/net/addresses-in-text.js';
import { filesHolding } from '../support/file-search.js';
import { workspace } from '../support/fixtures.js';
import { startFollower } from '../support/follower.js';
import { logLine, numbered, T0 } from '../support/logs.js';
import { FIXTURES } from '../support/workspace.js';

const HER = '203.0.113.77';
const hers = (n) => logLine({ client: HER, time: T0 + n * 1000, target: `/hers/${n}?id=private`, agent: 'HerBrowser' });
const TRACES = [HER, '/hers/', 'private', 'HerBrowser'];
const LOG = `${hers(0)}${numbered(1, 4)}${hers(4)}${HER} spoke of private matters\n${HER}7 is another\n${numbered(5, 7)}`;
const OTHERS = ['/n/1', '/n/2', '/n/3', '/n/5', '/n/6'];

async function storedWith(text, options) {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const log = space.write('a.log', text);
  await sieve.import(log, options);
  return { space, sieve, log, paths: () => space.column('SELECT path FROM requests ORDER BY time_ms, id') };
}

test('forget erases requests and rejected lines from every file, and a dry run only counts', async () => {
  const { space, sieve, paths } = await storedWith(LOG.replace(`${HER}7`, '203.0.113.7'));
  const counts = { removed: 2, rejected: 1, mentions: 0 };
  expect(await sieve.forget({ client: HER, dryRun: true })).toEqual(counts);
  expect(filesHolding(space, ...TRACES)).toEqual(['logsieve.db']);
  expect(await sieve.forget({ client: HER })).toEqual(counts);
  expect(filesHolding(space, ...TRACES)).toEqual([]);
  expect(paths()).toEqual(OTHERS);
  expect(space.column('SELECT CAST(content AS TEXT) FROM rejected_lines')).toEqual(['203.0.113.7 is another']);
});

test.each([
  ['the same log', (sieve, log) => sieve.import(log)],
  ['a reread', (sieve, log) => sieve.import(log, { reread: true, trustedProxies: ['10.0.0.1'] })],
  ['another format', (sieve, log) => sieve.import(log, { logFormat: 'common' })],
  ['an undo', (sieve, log) => sieve.undo(1).then(() => sieve.import(log))],
  ['another label', (sieve, log) => sieve.import(log, { label: 'other' })],
  [
    'an archive of it behind another log',
    (sieve, _, space) => sieve.import(space.write('b.gz', gzipSync(numbered(50, 52) + LOG))),
  ],
  ['a slice', (sieve, _, space) => sieve.import(space.write('b.log', LOG.slice(hers(0).length)))],
  ['a copy cut in her first line', (sieve, _, space) => sieve.import(space.write('b.log', hers(0).slice(0, -4)))],
  [
    'a copy cut in her second',
    (sieve, _, space) => sieve.import(space.write('b.log', LOG.slice(0, LOG.indexOf('/hers/4') + 12))),
  ],
])('forgotten lines do not come back with %s', async (_, again) => {
  const { space, sieve, log, paths } = await storedWith(LOG);
  await sieve.forget({ client: `${HER}/32` });
  await again(sieve, log, space);
  expect(filesHolding(space, `${HER} `, ...TRACES.slice(1))).toEqual([]);
  expect(paths()).toEqual(expect.arrayContaining(OTHERS));
  expect(await sieve.verify()).toMatchObject({ ok: true });
});

test('her later requests are stored, even one that equals a forgotten one', async () => {
  const { sieve, log, paths } = await storedWith(hers(0));
  await sieve.forget({ client: HER });
  appendFileSync(log, hers(0) + hers(1));
  await sieve.import(log);
  expect(paths()).toEqual(['/hers/0', '/hers/1']);
});

test('a line that was forgotten while unfinished stays gone, also after an undo', async () => {
  const { space, sieve, log, paths } = await storedWith(numbered(0, 2) + hers(2).slice(0, -6));
  await sieve.forget({ client: HER });
  await sieve.undo(1);
  space.write('a.log', numbered(0, 2) + hers(2) + numbered(3, 4));
  for (const options of [{}, { reread: true }, { label: 'other' }]) await sieve.import(log, options);
  expect(new Set(paths())).toEqual(new Set(['/n/0', '/n/1', '/n/3']));
});

test("an unfinished line that may become another client's is not taken for hers", async () => {
  const { sieve, log, paths } = await storedWith(`${numbered(0, 1)}203.0.113.7`);
  await sieve.forget({ client: '203.0.113.7' });
  appendFileSync(log, hers(1).slice(11));
  await sieve.import(log);
  expect(paths()).toEqual(['/n/0', '/hers/1']);
});

test('networks, other spellings and users are selected, and mentions by others are counted', async () => {
  const user = (name, n) => logLine({ target: `/u/${n}`, time: T0 + n * 1000 }).replace('- -', `- ${name}`);
  const { space, sieve, paths } = await storedWith(
    [
      ...['2001:DB8:7:0::5', '::ffff:198.51.100.9', '198.51.101.9'].map((client, n) =>
        logLine({ client, target: `/c/${n}` }),
      ),
      user('zo\\xC3\\xAB', 1),
      user('zoey', 2),
      logLine({ target: '/whois?ip=198.51.100.9', time: T0 + 3000 }),
      'from [2001:db8:7::6]:443 came noise\n- zo\\xc3\\xab came noise\nzoey came noise\n',
    ].join(''),
  );
  expect(await sieve.forget({ client: ['2001:db8:7::/48,198.51.100.0/24'], user: 'zoë' })).toEqual({
    removed: 3,
    rejected: 2,
    mentions: 1,
  });
  expect(paths()).toEqual(['/c/2', '/u/2', '/whois']);
  expect(filesHolding(space, 'zoë', '2001:db8')).toEqual([]);
});

test.each([
  ['from 192.0.2.1:8080, via 10.0.0.1.', ['192.0.2.1', '10.0.0.1']],
  ['Chrome/120.0.6099.71 1.2.3.4.5', []],
  ['[2001:DB8::1]:443 ip:2001:db8::2: at 10:00:00', ['2001:db8::1', '2001:db8::2']],
  ['remote:2001:db8:0:0:0:0:0:3 addr=2001:db8::4:51234', ['2001:db8::3', '2001:db8::4']],
])('the addresses in %j', (text, addresses) => {
  expect(addressesIn(text)).toEqual(addresses);
});

test.each([
  ['forget', { client: HER }],
  ['prune', { before: new Date(T0 + 3000_000) }],
])('%s erases and frees space while a follower runs, which then stores right', async (operation, options) => {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const log = space.write('a.log', Array.from({ length: 3000 }, (_, n) => hers(n)).join('') + numbered(3000, 3002));
  const follower = await startFollower(space, [log]);
  await follower.poll();
  const size = async () => (await sieve.status()).totals.size;
  const before = await size();
  await sieve[operation](options);
  expect(filesHolding(space, ...TRACES)).toEqual([]);
  expect(await size()).toBeLessThan(before * 0.75);
  // The follower has met these values, under ids that are now free.
  appendFileSync(log, numbered(4000, 4001) + hers(5).replace('10:00:05', '12:00:00'));
  await follower.stop();
  expect(space.sql('SELECT client, path, user_agent FROM requests WHERE line > 3002')).toEqual([
    { client: '192.0.2.1', path: '/n/4000', user_agent: 'Agent/1.0' },
    { client: HER, path: '/hers/5', user_agent: 'HerBrowser' },
  ]);
});

test('a reader that keeps the bytes in the files makes forget fail, and a second forget finishes', async () => {
  const { space, sieve, log } = await storedWith(LOG);
  const follower = await startFollower(space, [log]);
  const reader = new Sqlite(space.db, { readonly: true });
  reader.exec('BEGIN; SELECT count(*) FROM requests');
  await expect(sieve.forget({ client: HER, waitMs: 0 })).rejects.toThrow(/deleted is still in the files/);
  reader.close();
  await sieve.forget({ client: HER });
  expect(filesHolding(space, ...TRACES.slice(1))).toEqual([]);
  await follower.stop();
});

test('keys at the top of the config file, which are meant for other commands, delete nothing', () => {
  const space = workspace();
  const config = ['--config', space.write('config.json', JSON.stringify({ client: '192.0.2.1', keep: '1d' }))];
  space.ok(['import', space.write('a.log', numbered(0, 3)), ...config]);
  expect(space.run(['forget', ...config]).status).toBe(2);
  expect(space.count()).toBe(3);
});

const pruneAll = (sieve) => sieve.prune({ before: new Date(T0 + 7000) });
const forgetHer = (sieve) => sieve.forget({ client: '203.0.113.64/27', user: 'zoë' });
const undoFirst = (sieve) => sieve.undo(1);

test.each([
  ['prune, forget, undo', [pruneAll, forgetHer, undoFirst], {}],
  [
    'a partial prune, forget, undo',
    [(sieve) => sieve.prune({ before: new Date(T0 + 2000) }), forgetHer, undoFirst],
    {},
  ],
  ['prune, undo, forget', [pruneAll, undoFirst, forgetHer], {}],
  ['undo, forget', [undoFirst, forgetHer], { reread: true }],
  ['prune, forget, another label', [pruneAll, forgetHer], { label: 'other' }],
  ['prune, forget, undo, --anonymize', [pruneAll, forgetHer, undoFirst], { anonymize: true }],
])('after %s, an import brings back all lines but hers, and stores her later ones', async (_, steps, options) => {
  const loggedIn = logLine({ target: '/hers/in', time: T0 + 1000 }).replace('- -', '- zo\\xC3\\xAB');
  const { space, sieve, log, paths } = await storedWith(`${loggedIn}zoë spoke of private matters\n${LOG}`);
  for (const step of steps) await step(sieve);
  expect(await sieve.import(log, { ...options, dryRun: true })).toMatchObject({ new: OTHERS.length });
  await sieve.import(log, options);
  await sieve.import(log, { ...options, reread: true });
  expect(paths()).toEqual(OTHERS);
  expect(filesHolding(space, `${HER} `, 'zoë', ...TRACES.slice(1))).toEqual([]);
  for (const piece of [hers(7).slice(0, 20), hers(7).slice(20)]) {
    appendFileSync(log, piece);
    await sieve.import(log, options);
  }
  expect(paths()).toEqual([...OTHERS, '/hers/7']);
  expect(await sieve.verify()).toMatchObject({ ok: true });
});

test('no hash of a person is kept where no line was pruned or undone', async () => {
  const { space, sieve } = await storedWith(LOG);
  await forgetHer(sieve);
  expect(space.sql('SELECT * FROM forgotten_people')).toEqual([]);
});

test('an undone line from a wrong clock does not keep out her future requests', async () => {
  const { space, sieve, paths } = await storedWith(logLine({ time: Date.UTC(2099, 0) }));
  await undoFirst(sieve);
  await forgetHer(sieve);
  await sieve.import(space.write('b.log', logLine({ client: HER, time: Date.now() + 60_000 })));
  expect(paths()).toEqual(['/']);
});

test.each([
  ['forget', { client: HER }],
  ['redact', { anonymize: true }],
])('%s leaves her address in no mark of --new, and the marks go on working', async (operation, options) => {
  const probe = (client, target) => logLine({ client, target, status: 404 });
  const { space, sieve } = await storedWith(
    probe(HER, '/.env') + probe('192.0.2.9', '/.env') + probe('192.0.2.9', '/.git/config'),
  );
  const shown = (...args) => space.json(['triage', '--new', '--details', ...args]).length;
  expect([shown('--client', HER), shown('--not-client', HER, '--limit', '1'), shown('--status', '404')]).toEqual([
    1, 1, 3,
  ]);
  await sieve[operation](options);
  expect([shown('--not-client', HER), shown('--status', '404')]).toEqual([1, 0]);
  expect(filesHolding(space, HER)).toEqual([]);
});

test('forget takes her out of rules, trusted proxies and the name of her own file, and tells of a label', async () => {
  const space = workspace();
  const notes = [];
  const rule = (id, pattern) => ({ id, pattern, severity: 'low' });
  const rules = [rule('about-her', String.raw`^203\.0\.113\.77$`), rule('other', '^/n/1')];
  const importer = new Logsieve({ db: space.db, rules });
  await importer.import(space.write('a.log', numbered(1, 3)), { trustedProxies: [HER, '10.0.0.1'], label: 'zoe' });
  await importer.import(space.write(`${HER}.log`, hers(9)));
  await new Logsieve({ db: space.db, onNote: (note) => notes.push(note) }).forget({ client: HER, user: 'zoe' });
  expect(filesHolding(space, '113.77', String.raw`113\\.77`)).toEqual([]);
  expect(space.column('SELECT rule FROM findings')).toEqual(['other']);
  expect(notes).toEqual([expect.stringContaining('"zoe"'), expect.stringContaining('"about-her"')]);
});

const forwarded = (client, list, n) => logLine({ client, target: `/${n}`, time: T0 + n * 1000, tail: ` "${list}"` });

test('requests that were stored with a proxy as their client go, and one with a forged list stays', async () => {
  const lists = [HER, `${HER}, 10.0.0.9`, `${HER}, 192.0.2.66`, '192.0.2.1'];
  const text = lists.map((list, n) => forwarded('10.0.0.1', list, n)).join('');
  const { space, sieve, log, paths } = await storedWith(text, { trustedProxies: ['none'] });
  // As release 1.1 stored them by default.
  new Sqlite(space.db).exec("UPDATE chunks SET options = '{}'").close();
  expect(space.column('SELECT DISTINCT client FROM requests')).toEqual(['10.0.0.1']);
  expect(await sieve.forget({ client: HER })).toMatchObject({
    removed: 2,
    unverified: { requests: 1, senders: ['192.0.2.66'] },
  });
  await sieve.import(log, { reread: true });
  expect(paths()).toEqual(['/2', '/3']);
});

test('behind a proxy that is not trusted, forget fails and names it, and its advice works for pruned lines too', async () => {
  const { space, sieve, log, paths } = await storedWith(
    [HER, HER, '192.0.2.1'].map((list, n) => forwarded('198.51.100.1', list, n)).join(''),
  );
  await sieve.prune({ before: new Date(T0 + 1000) });
  expect(space.run(['forget', '--client', HER])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--trusted-proxy 198.51.100.1.'),
  });
  space.ok(['forget', '--client', HER, '--trusted-proxy', '198.51.100.1']);
  await undoFirst(sieve);
  await sieve.import(log);
  expect([paths(), filesHolding(space, HER)]).toEqual([['/2'], []]);
});

test('the mark that an earlier release kept under her address still counts, and no longer names her', () => {
  const space = workspace();
  copyFileSync(join(FIXTURES, 'release-1/logsieve.db'), space.db);
  const reader = JSON.stringify([['--not-client', HER], 'medium', [], false]);
  new Sqlite(space.db).exec(`INSERT INTO settings VALUES ('seen:${reader}', 1000000)`).close();
  space.ok(['forget', '--client', HER]);
  expect(filesHolding(space, HER)).toEqual([]);
  const shown = (...args) => space.json(['triage', '--new', ...args]).length;
  expect([shown('--not-client', HER), shown()]).toEqual([0, 1]);
});
