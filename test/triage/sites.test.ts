import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { workspace } from '../support/fixtures.js';
import { logOf, SITES } from '../support/sites.js';

/**
 * With no agents, one failed login from each of many addresses looks like users who give up. Behind a CDN that hides
 * its clients, a request for an unlisted path cannot be told from those of the visitors beside it.
 */
const MOST_MISSED = { 'api without': 0.15, 'shop without': 0.25, 'behindCdn with': 0.3, 'behindCdn without': 0.55 };

const cases = Object.keys(SITES).flatMap((name) => [
  [name, 'with', false],
  [name, 'without', true],
]);

test.each(cases)('%s, %s agents and referers: finds the hostile and spares the innocent', async (name, how, bare) => {
  const space = workspace();
  const all = SITES[name](1);
  // Only its agent gives a scanner away.
  const records = all.filter(({ kind }) => !(bare && kind === 'scanner'));
  await new Logsieve({ db: space.db }).import([space.write('a.log', logOf(records, bare))]);
  const found = space.sql(
    "SELECT line, rule, severity FROM findings JOIN requests ON id = request_id WHERE severity <> 'low'",
  );
  const ruleAt = new Map(found.map(({ line, rule }) => [line - 1, rule]));
  const described = (keep) =>
    records.flatMap(({ kind, target, status }, i) =>
      keep(kind, ruleAt.has(i)) ? `${kind ?? ruleAt.get(i)} ${target} ${status}` : [],
    );
  const innocent = described((kind, isFound) => !kind && isFound);
  const missed = described((kind, isFound) => kind && !isFound);
  const hostile = records.filter(({ kind }) => kind).length;
  expect(hostile).toBeGreaterThan(80);
  expect(innocent.length / (records.length - hostile), innocent.join('\n')).toBeLessThanOrEqual(0.001);
  expect(missed.length / hostile, missed.join('\n')).toBeLessThanOrEqual(MOST_MISSED[`${name} ${how}`] ?? 0.03);
  expect(found.filter(({ severity }) => severity === 'high')).toEqual([]);
});
