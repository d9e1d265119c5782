import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Logsieve } from '../../src/index.js';
import { ExtraCompactor } from '../../src/parse/compact-extra.js';
import { Privacy } from '../../src/parse/privacy.js';
import { detailRow, scrubDetails } from '../../src/parse/value-rows.js';
import { WriteSession } from '../../src/store/sessions/session.js';
import { DictionaryWriter } from '../../src/store/values/dictionary-writer.js';
import { charsetFor } from '../../src/url/charset.js';
import { workspace } from '../support/fixtures.js';
import { describeWith } from '../support/programs.js';

const name = fc.constantFrom('request_id', 'upstream', 'field_3', 'a%s"\\', '7', 'request', 'token', 'caf\xc3\xa9');
const value = fc.oneof(
  fc.constantFrom(
    '',
    '192.0.2.7:80',
    '100%s %d',
    'a"b\\',
    '/cb?token=S',
    'Bearer abcdefghij',
    '\xf6',
    '\0',
    'a=1; b=2',
  ),
  fc.stringMatching(/^[\da-f.:, -]{0,40}$/),
  fc.stringMatching(/^\d{31,33}(?:\.a)?$/),
);
const many = fc.nat(30).map((count) => Array.from({ length: count }, (_, i) => [`k%${i}`, `${i}%`]));
const extra = fc.tuple(many, fc.array(fc.tuple(name, value), { maxLength: 2 })).map((parts) => parts.flat());

test.each([{}, { anonymize: true, redactParams: ['token'] }])(
  'the compact form of extra reads as the plain one, under %j',
  (options) => {
    const privacy = new Privacy(options);
    const compactor = new ExtraCompactor(privacy);
    const session = WriteSession.scratch();
    const writer = new DictionaryWriter(session.db, 'detail');
    const read = session.db.prepare('SELECT extra FROM details WHERE id = ?').pluck();
    let compacted = 0;
    fc.assert(
      fc.property(extra, (fields) => {
        const compact = compactor.compact(fields);
        if (compact === undefined) return;
        compacted++;
        writer.add({ firstId: 1, rows: [compact], byNames: new Map([[compactor.names.stored, [0]]]) });
        const [plain] = detailRow(scrubDetails([null, null, null, fields], privacy), charsetFor(undefined));
        expect(read.get(writer.ids[1])).toBe(plain);
      }),
      { seed: 1, numRuns: 2000 },
    );
    expect(compacted).toBeGreaterThan(800);
    session.close();
  },
);

describeWith(['sqlite3'], 'the sqlite3 shell', () => {
  test('it reads ids that never repeat, and those that come to', async () => {
    const space = workspace();
    const extras = Array.from({ length: 12_000 }, (_, i) => ({
      request_id: (i < 9000 ? i : i % 5).toString(16),
      ...(i % 100 === 0 && { note: '5% "off"' }),
    }));
    const usual = { time: '2026-01-01T00:00:00Z', remote_addr: '192.0.2.1', request: 'GET / HTTP/1.1', status: 200 };
    const lines = extras.map((fields, i) => JSON.stringify({ ...usual, remote_user: i % 3 ? '' : 'ann', ...fields }));
    await new Logsieve({ db: space.db }).import([space.write('a.log', `${lines.join('\n')}\n`)]);
    const shown = execFileSync('sqlite3', [space.db, 'SELECT user, extra FROM requests ORDER BY line']).toString();
    expect(shown).toBe(extras.map((fields, i) => `${i % 3 ? '' : 'ann'}|${JSON.stringify(fields)}\n`).join(''));
  });
});
