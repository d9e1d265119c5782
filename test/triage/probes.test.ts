import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Logsieve, triageTarget } from '../../src/index.js';
import { customPattern } from '../../src/triage/custom-pattern.js';
import { Judge } from '../../src/triage/judge.js';
import { PROBE_FAMILIES, pathProbe, patternsOf, soughtBy } from '../../src/triage/probes/probe.js';
import { ruleSet } from '../../src/triage/rule-set.js';
import { maySeekSecret } from '../../src/triage/rules/files.js';
import { jsonLines, workspace } from '../support/fixtures.js';
import { logLine } from '../support/logs.js';

/** A path that a pattern of the table describes. */
const pathFor = (pattern) =>
  pattern.replace(/^\/?/, '/').replace('$', '').replace('**', 'a/b').replace(/[*?]/g, 'x').replace('#', '7');

test('every pattern of the table finds the path that it describes', () => {
  const patterns = PROBE_FAMILIES.flatMap(({ paths, guesses }) => [...patternsOf(paths), ...patternsOf(guesses)]);
  expect(patterns.length).toBeGreaterThan(500);
  expect(patterns.filter((pattern) => !pathProbe(pathFor(pattern)))).toEqual([]);
});

test('one request for a listed path that the site lacks is a finding', async () => {
  const space = workspace();
  const paths = PROBE_FAMILIES.flatMap((family) => patternsOf(family.paths).map(pathFor)).filter(
    (path) => !/\.(?:js|gif|css)$/.test(path),
  );
  const lines = paths.map((target, i) => logLine({ client: `2001:db8::${i + 1}`, target, status: 404 }));
  await new Logsieve({ db: space.db }).import(space.write('a.log', lines.join('')));
  expect(
    space.column("SELECT path FROM requests WHERE id NOT IN (SELECT request_id FROM findings WHERE severity <> 'low')"),
  ).toEqual([]);
});

test.each([
  ['//Blog//WP-Login.php', null, 'WordPress'],
  ['/actuator;/health', null, 'a debug or status page'],
  ['/', 'author=2', 'the names of WordPress users'],
  ['/remote/fgt_lang', 'lang=en', 'a VPN or remote-access gateway'],
  ['/uploads/2020/a.php', null, 'a script hidden among uploads, pictures or dot files'],
  ['/blog/how-to-install-phpmyadmin', null, undefined],
  ['/shop/actuators', null, undefined],
  ['/images/a.photo.jpg', null, undefined],
  ['/', 'author=ada', undefined],
])('%s?%s seeks %s', (path, query, sought) => {
  expect(soughtBy(path, query)).toBe(sought);
});

test('no path that secret-file would find is spared from it', () => {
  const judge = new Judge(ruleSet(), { applies: ({ needsSite }) => needsSite });
  const words = jsonLines('triage-wide.jsonl').flatMap(({ target }) => target.split('?')[0].split(/(?=[/.])/));
  const more = [
    '/CVS/Root',
    '/_darcs/',
    '/Dockerfile',
    '/server-info',
    '/id_rsa',
    '/credentials',
    '/actuator/env',
    '/a.js~',
    '.png',
    '/%EF%BC%8Eenv',
  ];
  const part = fc.oneof(fc.constantFrom(...new Set(words)), fc.constantFrom(...more));
  let found = 0;
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 3 }), (parts) => {
      if (judge.field('path', parts.join('')).length === 0) return;
      found++;
      expect(maySeekSecret(parts.join(''))).toBe(true);
    }),
    { seed: 3, numRuns: 3000 },
  );
  expect(found).toBeGreaterThan(300);
});

test('a custom pattern means what it does in JavaScript', () => {
  const atom = fc.constantFrom(
    ...String.raw`a B / . \s \S \w \d \b ^ $ [a-c] [^a] [\s/] [^] \. \p \u00e9 (a|b) (?!b) (?<=a) (?=a(b|/)) \1`.split(
      ' ',
    ),
  );
  const pattern = fc.array(fc.tuple(atom, fc.constantFrom('', '', '*', '+', '?', '{2}')), {
    minLength: 1,
    maxLength: 4,
  });
  const text = fc
    .array(fc.constantFrom(...'abp/.1 \r\n\v\u00a0é'), { maxLength: 6 })
    .map((letters) => letters.join(''));
  fc.assert(
    fc.property(pattern, fc.array(text, { minLength: 8, maxLength: 8 }), (parts, texts) => {
      const source = parts
        .map(([each, repeat]) => (/^(?:[$^]|\\b|\(\?.*)$/.test(each) ? each : each + repeat))
        .join('');
      const [ours, native] = [customPattern('x', source), new RegExp(source, 'i')];
      expect(
        texts.map((each) => ours(each)?.start),
        source,
      ).toEqual(texts.map((each) => native.exec(each)?.index));
    }),
    { seed: 5, numRuns: 400 },
  );
});

test('a pattern with nested repeats cannot hang, and one that RE2 lacks is stopped by name', async () => {
  const target = `/${'a'.repeat(60)}!`;
  const rule = (pattern) => [{ id: 'mine', severity: 'high', pattern }];
  expect(triageTarget(target, { rules: rule('^/(a+)+$') })).toEqual([]);
  const space = workspace();
  const log = space.write('a.log', logLine({ target }));
  await expect(new Logsieve({ db: space.db, rules: rule('^/(?=(a+)+$)') }).import(log)).rejects.toThrow(
    'The rule "mine" took over',
  );
  expect(await new Logsieve({ db: space.db, rules: rule('^/(?!b)a+!') }).import(log)).toMatchObject({
    new: 1,
    suspicious: 1,
  });
});
