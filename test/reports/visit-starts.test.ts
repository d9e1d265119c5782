import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { labelledTraffic, logOf, WITH_HOST } from '../support/audience.js';
import { workspace } from '../support/fixtures.js';

test('--visits and --pageviews select the requests that those measures count, also over midnight', async () => {
  const [space, requests] = [workspace(), labelledTraffic()];
  const sieve = new Logsieve({ db: space.db });
  await sieve.import(space.write('a.log', logOf(requests)), { logFormat: WITH_HOST });
  const counts = async (name, measure, filters = {}) =>
    Object.fromEntries(
      (await sieve.top(name, { limit: 0, sort: measure, filters })).flatMap((row) =>
        row[measure] ? [[row[name], row[measure]]] : [],
      ),
    );
  const views = {};
  for (const { path } of requests.filter(({ isView }) => isView)) views[path] = (views[path] ?? 0) + 1;
  expect(await counts('path', 'requests', { pageviews: true })).toEqual(views);
  for (const name of ['landing', 'exit', 'source', 'channel']) {
    const visits = await counts(name, 'visits');
    expect(Object.keys(visits).length).toBeGreaterThan(3);
    expect(await counts(name, 'requests', { visits: true }), name).toEqual(visits);
  }
});
