import { expect, test } from 'vitest';
import { wrap } from '../../src/output/terminal-text.js';
import { workspace } from '../support/fixtures.js';

const LEAK = '203.0.113.61 - - [05/Nov/2026:04:10:00 +0000] "GET /.env HTTP/1.1" 200 412 "-" "curl/8.5.0"\n';
const suggested = (text) => [...text.replaceAll('\n', '').matchAll(/"(logsieve .*?)"/g)].map(([, line]) => line);

test('the commands that are suggested for a log in hand lead to its incident, with no database', () => {
  const space = workspace();
  space.write('my site.log', LEAK);
  const [triage] = suggested(space.ok(['my site.log']));
  const next = suggested(space.shell(triage).stdout);
  expect(next.filter((line) => line.includes('review'))).toEqual([]);
  expect(space.shell(next[0]).stdout).toContain('203.0.113.61 got /.env');
});

test('a suggestion does not list many logs', () => {
  const space = workspace();
  const logs = ['a', 'b', 'c', 'd'].map((name) => space.write(`${name}.log`, LEAK));
  expect(suggested(space.ok(logs))).toEqual(['logsieve triage --from LOG...']);
});

test('a sentence is not broken after the first slash of a path', () => {
  expect(wrap('The stranger then used /wp-admin/', 26)).toEqual(['The stranger then used ', '/wp-admin/']);
});

test('triage of a log in hand tells once that the site is behind a CDN', () => {
  const space = workspace();
  const lines = Array.from({ length: 300 }, (_, i) => LEAK.replace('203.0.113.61', `162.158.1.${i % 200}`));
  const { stderr } = space.run(['triage', '--from', space.write('cdn.log', lines.join(''))]);
  expect(stderr.match(/seems to be behind Cloudflare/g)).toHaveLength(1);
});

test('a suggestion names the database that was asked', () => {
  const space = workspace();
  space.ok(['import', space.write('a.log', LEAK), '--db', 'my site.db']);
  const [triage] = suggested(space.ok(['report', '--db', 'my site.db']));
  const { stdout } = space.shell(triage);
  expect(stdout).toContain('203.0.113.61 got /.env');
  expect(space.shell(suggested(stdout).find((line) => line.includes('review'))).status).toBe(0);
});
