import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { collect, workspace } from '../support/fixtures.js';
import { logLine, T0 } from '../support/logs.js';

const CLIENTS = ['192.0.2.1', '192.0.2.2', '192.0.2.3'];

/** Each client sends one attack, a day after the last. */
async function attacked() {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const lines = CLIENTS.map((client, day) =>
    logLine({ client, target: '/?q=<script>alert(1)</script>', time: T0 + day * 86_400_000 }),
  );
  await sieve.import(space.write('a.log', lines.join('')));
  const fresh = (options = {}, shape = {}) =>
    sieve.readFindings({ new: true, ...options }, async (view) =>
      (await view.groups(shape)).groups.map(({ name }) => name),
    );
  return { space, sieve, fresh };
}

test.each([
  ['--since', { filters: { since: '2026-03-02' } }, {}],
  ['--until', { filters: { until: '2026-03-02' } }, {}],
  ['--limit', {}, { limit: 1 }],
  ['a suppression', { suppress: [{ rule: 'script-injection', client: CLIENTS[0] }] }, {}],
])('what %s left out is shown later, and nothing twice', async (_, options, shape) => {
  const { fresh } = await attacked();
  const first = await fresh(options, shape);
  expect([1, 2]).toContain(first.length);
  expect([...first, ...(await fresh())].sort()).toEqual(CLIENTS);
  expect(await fresh()).toEqual([]);
});

test('single findings count as shown only as far as they were read, and not at all after a failure', async () => {
  const { sieve, fresh } = await attacked();
  const failing = sieve.readFindings({ new: true }, async (view) => {
    await collect(view.list());
    throw new Error('The mail bounced.');
  });
  await expect(failing).rejects.toThrow('bounced');
  await sieve.readFindings({ new: true }, async (view) => {
    for await (const _ of view.list()) break;
  });
  expect(await fresh()).toEqual(CLIENTS.slice(1));
});

test('an import may run while findings are shown, and its own are new next time', async () => {
  const { space, sieve, fresh } = await attacked();
  await sieve.readFindings({ new: true }, async (view) => {
    await view.groups();
    await sieve.import(space.write('b.log', logLine({ client: '192.0.2.9', target: '/?q=<script>alert(1)</script>' })));
  });
  expect(await fresh()).toEqual(['192.0.2.9']);
});

test.each([
  ['--since', { filters: { since: '2026-03-02' } }, {}],
  ['--limit', {}, { limit: 1 }],
  ['a suppression', { suppress: [{ rule: 'script-injection', client: CLIENTS[0] }] }, {}],
])('an unusual answer that %s left out is still unusual when it is shown', async (_, options, shape) => {
  const space = workspace();
  const sieve = new Logsieve({ db: space.db });
  const lines = CLIENTS.map((client, day) =>
    logLine({
      client,
      target: `/page${day}?q=<script>alert(1)</script>`,
      bytes: 1000 * 3 ** day,
      time: T0 + day * 86_400_000,
    }),
  );
  await sieve.import(space.write('a.log', lines.join('')));
  const unusual = (chosen, asked) =>
    sieve.readFindings({ new: true, ...chosen }, async (view) =>
      (await view.groups(asked)).groups.map(({ unusual_2xx }) => unusual_2xx),
    );
  const first = await unusual(options, shape);
  expect([1, 2]).toContain(first.length);
  expect([...first, ...(await unusual())]).toEqual([1, 1, 1]);
});
