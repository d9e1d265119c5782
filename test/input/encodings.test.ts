import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Logsieve, parseLog } from '../../src/index.js';
import { collect, workspace } from '../support/fixtures.js';
import { logLine, numbered } from '../support/logs.js';

const clean = `${logLine({ target: '/größe', agent: '𝒜' })}${numbered(1, 3)}`;
const utf16 = Buffer.from(`\ufeff${clean.replaceAll('\n', '\r\n')}`, 'utf16le');
const utf32 = Buffer.from(Uint32Array.from([...`\ufeff${clean}`], (character) => character.codePointAt(0)).buffer);

test.each(
  Object.entries({
    CRLF: clean.replaceAll('\n', '\r\n'),
    'CR alone': clean.replaceAll('\n', '\r'),
    'a byte order mark': `\ufeff${clean}`,
    'UTF-16LE': utf16,
    'UTF-16BE': Buffer.from(utf16).swap16(),
    'UTF-32LE': utf32,
    'UTF-32BE': Buffer.from(utf32).swap32(),
    'blank lines and trailing spaces': clean.replaceAll('\n', ' \t\n\n'),
    'a title': `Access log for March\n\n${clean}`,
    'megabytes of NULs': '\0'.repeat(3_000_000) + clean,
    'joined gzip members': Buffer.concat([gzipSync(clean.slice(0, 30)), gzipSync(clean.slice(30))]),
  }),
)('a file with %s gives the clean result', async (_, saved) => {
  const space = workspace();
  await new Logsieve({ db: space.db }).import([space.write('any [name] ö*', Buffer.from(saved))]);
  expect(space.column("SELECT path || ' ' || user_agent FROM requests")).toEqual([
    '/größe 𝒜',
    '/n/1 Agent/1.0',
    '/n/2 Agent/1.0',
  ]);
});

test.each([
  ['UTF-8', Buffer.from(`\ufeff${clean}`)],
  ['UTF-16LE', utf16],
  ['UTF-16BE', Buffer.from(utf16).swap16()],
  ['UTF-32LE', utf32],
  ['UTF-32BE', Buffer.from(utf32).swap32()],
])('%s reads the same in pieces that are cut inside characters', async (_, saved) => {
  for (const size of [1, 3, 7]) {
    const pieces = Array.from({ length: Math.ceil(saved.length / size) }, (_, i) =>
      saved.subarray(i * size, (i + 1) * size),
    );
    const [{ request }, ...others] = await collect(parseLog(pieces));
    expect([request.client, request.path, request.user_agent, others.length]).toEqual(['192.0.2.1', '/größe', '𝒜', 2]);
  }
});

test('invalid bytes after a UTF-8 mark are kept, also where two such files were joined', async () => {
  const saved = Buffer.from(`\xef\xbb\xbf${logLine({ target: '/\xc0\xaf\xff' })}`, 'latin1');
  const lines = await collect(parseLog([saved, saved]));
  expect(lines.map(({ request }) => `${request.client} ${request.target}`)).toEqual([
    '192.0.2.1 /%C0%AF%FF',
    '192.0.2.1 /%C0%AF%FF',
  ]);
});
