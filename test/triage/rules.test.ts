import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Logsieve, triageTarget } from '../../src/index.js';
import { isHarmless, isWordsOnlyPath } from '../../src/triage/harmless.js';
import { Judge } from '../../src/triage/judge.js';
import { BUILT_IN_RULES, ruleSet } from '../../src/triage/rule-set.js';
import { jsonLines, workspace } from '../support/fixtures.js';
import { logLine } from '../support/logs.js';

const alarms = (target) => triageTarget(target).filter(({ severity }) => severity !== 'low');

describe.each(BUILT_IN_RULES.filter(({ kind }) => kind !== 'site'))('$id', ({ id, hostile, innocent, reference }) => {
  test('finds its hostile examples in an import, and nothing finds its innocent ones', async () => {
    const space = workspace();
    const escaped = (text) =>
      text.replace(/[^ -~]|["\\]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);
    const lines = [...hostile, ...innocent].map((example) =>
      example.startsWith('User-Agent: ')
        ? logLine({ agent: example.slice(12) })
        : logLine({ [example.startsWith('/') ? 'target' : 'request']: escaped(example) }),
    );
    await new Logsieve({ db: space.db }).import([space.write('a.log', lines.join(''))]);
    const found = space.sql(
      "SELECT line, rule FROM findings JOIN requests ON id = request_id WHERE severity <> 'low' ORDER BY line",
    );
    expect(found.filter(({ rule, line }) => rule === id || line > hostile.length)).toEqual(
      hostile.map((_, i) => ({ line: i + 1, rule: id })),
    );
    expect(innocent.length).toBeGreaterThan(0);
    expect(reference).toMatch(/^(?:CWE|CAPEC)-\d+$/);
  });
});

test.each(jsonLines('triage.jsonl'))('$target', ({ target, hostile }) => {
  expect(alarms(target).length > 0).toBe(hostile);
});

// Every target counts, since a share of the whole set has room for the loss of a kind of attack or disguise.
describe('the wide set', () => {
  const rows = jsonLines('triage-wide.jsonl');
  /** Other kinds have the name of their rule. */
  const RULE_OF_KIND = { traversal: 'path-traversal', nul: 'nul-injection', 'lookup-injection': 'template-injection' };
  /** The figures in docs/triage.md count these, so change both together. */
  const KNOWN_MISSES = ['/w?n=%9B31mERROR%9B0m'];

  test('each hostile target is caught by the rule for its kind, but for the known misses', () => {
    const missed = rows.filter(
      ({ target, hostile, kind }) =>
        hostile && !alarms(target).some(({ rule }) => rule === (RULE_OF_KIND[kind] ?? kind)),
    );
    expect(missed.map(({ target }) => target)).toEqual(KNOWN_MISSES);
  });

  test('no innocent target raises an alarm', () => {
    const innocent = rows.filter(({ hostile }) => !hostile);
    expect(innocent.length).toBeGreaterThan(300);
    expect(innocent.filter(({ target }) => alarms(target).length > 0)).toEqual([]);
  });
});

test.each([
  ['/?f=../x.yml', 'medium', null],
  ['/..%C0%AFx', 'high', '..%C0%AF → overlong / → ../'],
  ['/?f=%2525252e%2525252e/x', 'high', '%2525252e%2525252e/ → repeated encoding % . → ../'],
  ['/?f=..%5Cx', 'high', '..%5C → backslash → ../'],
])('a disguise raises the severity and is shown: %s', (target, severity, steps) => {
  expect(triageTarget(target).find(({ rule }) => rule === 'path-traversal')).toMatchObject({ severity, steps });
});

test.each([
  '../',
  "' or ",
  '<a ',
  '${',
  '%25',
  '%C0%AF',
  '&a=<',
  '/*',
  ';cat ',
  'union ',
  '%0A',
  'xn--',
  'a.',
  '%D0%B0a',
  ' ',
  '1',
])('gets to the end of a long run of %s', (unit) => {
  const run = unit.repeat(150_000 / unit.length);
  expect(alarms(`/${run}?x=${run}&y=<script>alert(1)</script>`).map(({ rule }) => rule)).toContain('script-injection');
});

describe('values that skip the rules', () => {
  const [quick, plain] = [false, true].map((isPlain) => new Judge(ruleSet(), { plain: isPlain, applies: () => true }));
  const targets = [
    ...BUILT_IN_RULES.flatMap(({ hostile = [] }) => hostile),
    ...jsonLines('triage-wide.jsonl').flatMap(({ target, hostile }) => (hostile ? [target] : [])),
  ];
  const decoded = targets.map((target) => target.replace(/%([2-7][\da-f])/gi, (_, hex) => Buffer.from(hex, 'hex')));
  // The stretches of attacks that are spelled with plain characters, which is what a shortcut could overlook.
  const stretches = [...new Set(decoded.flatMap((target) => target.match(/[\w./-]+|[\w./=&?:,-]+/g) ?? []))];
  const attack = fc.array(fc.constantFrom(...stretches, ...'/.=&?:,-'), { minLength: 1, maxLength: 3 });
  const browser = fc.array(
    fc.constantFrom(...'Mac Win like x X E K rv 1 12 1.2.3 ( ) / : _ .'.split(' '), ' ', '; ', ', '),
  );
  const joined = (parts, lead = '') => parts.map((list) => lead + list.join(''));

  test.each([
    ['path', 'paths', joined(attack, '/')],
    ['query', 'queries', joined(attack)],
    ['referer', 'referers', joined(attack, 'https://example.org/')],
    ['user-agent', 'one-word agents', joined(attack)],
    ['user-agent', 'browsers', joined(browser)],
    ['host', 'hosts', joined(attack)],
  ])('%s: %s get the findings that the rules would give', (field, _, values) => {
    let skipped = 0;
    fc.assert(
      fc.property(values, (value) => {
        if (field === 'path' ? isWordsOnlyPath(value) : isHarmless(field, value)) skipped++;
        expect(quick.field(field, value)).toEqual(plain.field(field, value));
      }),
      { seed: 8, numRuns: 4000 },
    );
    expect(skipped).toBeGreaterThan(100);
  });
});
