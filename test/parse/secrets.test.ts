import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { triageTarget } from '../../dist/index.js';
import { namedSecrets } from '../../dist/parse/privacy/secrets.js';
import { Unescaped } from '../../dist/parse/privacy/unescaped.js';
import { Privacy } from '../../dist/parse/privacy.js';
import { BUILT_IN_RULES } from '../../dist/triage/rule-set.js';

const privacy = new Privacy({});
const JWT = 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.c2lnbmF0dXJlLW9mLWEtdGVzdA';
const KEY = ['sk', 'live', '4eC39HqLyjWDarjtT1zdp7dc'].join('_');

/** Each case is the logged bytes, with what must go between « and », and what takes its place after a ¦. */
const CASES = {
  query: [
    'user=bob&password=«hunter»&next=%2F',
    'pwd=«a»&pass=«b»&passwd=«c»&new_password2=«d»&passwordConfirm=«e»&pin=«1234»&otp=«123456»',
    'access_token=«a»&accessToken=«b»&refresh-token=«c»&token=«d»&_token=«e»&client_secret=«f»',
    'api_key=«a»&apikey=«b»&X-Api-Key=«c»&secret_key=«d»&verification_code=«123456»',
    'PHPSESSID=«abc»&sessionid=«def»&sid=«a1b2c3»&session=«9f8e7d»&auth=«Ym9iOnB3»',
    'X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential=«AK%2F20261101»&X-Amz-Expires=60&X-Amz-Signature=«ab12»',
    'sv=2024-11-04&sp=r&sig=«a%2Bb%3D»&Expires=1&Signature=«a~b_»&md5=«_e4Nc3iduzkWRm01TBBNYw»',
    'code=«4%2F0AX4XfWh8kq2LmZp»&state=home&key=«pLqRsTuVwXyZaBcDeFgH»&ticket=«ST-1-aA5Yuvrxzpv8»',
    'user%5Bpassword%5D=«S»&user[api_key]=«S»&login.pwd=«S»&%70%77%64=«S»',
    'next=%2Fcb%3Faccess_token%3D«S»%26a%3D1&b=2',
    'variables=%7B%22password%22%3A%22«S»%22%2C%22key%22%3A%22colour%22%7D',
    `t=«${JWT}»&k=«${KEY}»&h=Bearer+«a1b2c3d4e5f6g7»&u=%22«${JWT}»%22`,
    'feed=https://bob:«S»@example.com/rss',
    // Nothing here is a secret.
    'key=colour&code=DE&code=404&code=en-US&code=SUMMER2026&key=photos/2026/summer-holiday-01.jpg',
    'session=morning&sid=42&auth=Google&ticket=ABC-123&license=GPL-3.0&keys=iphone+15+pro+max&monkey=a-b',
    'post=123&body=hello+there&form=contact&author=1&keyword=password&action=lostpassword&token_type=Bearer',
    'q=basic+css3-animations&q=bearer+bonds&q=from:bob@example.com&zip_code=12345-6789-001&design=flat-2026-edition',
    'gclid=Cj0KCQiA2uH1BRCzARIsAEeef3nW&v=dQw4w9WgXcQ&cursor=eyJpZCI6MTIzNDU2fQ&sort_key=created_at_2026',
  ],
  path: [
    '/cart;jsessionid=«0A1B2C3D.node1»',
    '/shop;jsessionid=«0A1B»/a.css;v=2',
    '/(S(«lit3py55t21z5v55vlm25s55»))/orders.aspx',
    `/verify/«${JWT}»/done`,
    'http://bob:«S»@example.com/a',
    '/sk-test-drive-of-the-new-model-2026/reset/9f8e7d6c5b4a39281706f5e4d3c2b1a0/@bob/token:5',
  ],
  referer: [
    'https://bob:«S»@example.com/cart;jsessionid=«0A1B»?page=2&token=«S;x/y»&b=1',
    'https://example.com/cb#id_token=«S»&state=1',
  ],
  'user-agent': ['App/2.1 (token=«S»; lang=en; v=2)', 'OAuth Client/1.0 (Basic; rv:1.9)'],
  line: [
    '{"request":{"uri":"/a?token=«S»","headers":{"Cookie":[«"a=S; b=S"»],"Accept":["*/*"],"Authorization":[«"Basic Ym9»',
    '{"http_x_auth_key":"«S»","key":"a.jpg","request_body":"«user=bob»","path":"/a=b","agent":"Tool/1.0 (a; b)"',
    '192.0.2.7 - - [bad time] "GET /a?b=c HTTP/1.1" 200 1 "https://example.com/?a=b" "Tool/1.0" "«theme=S; cart=S»" "«Token S»"',
    '192.0.2.7 [bad time] "GET / HTTP/1.1" "for=192.0.2.9;proto=https" "«cart=S and the line is cu»',
    '192.0.2.7 [bad time] "«Zm9vYmFyQmF6UXV4MTIzNDU2»" 200',
    '2026-11-01 GET /a - 443 cart=«S»;+theme=«S» 200',
    'web1 0/0 {example.com|«cart=S»|Tool/1.0} "GET /',
    'GET / HTTP/1.1\\r\\nHost: a\\r\\nAuthorization: «SSWS S»\\r\\nCookie: «a=S; b=S»\\r\\nX-Api-Key: «S¦-»',
    'level=warn msg="session: started" status=502 upstream=a password="«S S»"',
  ],
};

const apply = (kind, bytes) => (kind === 'line' ? privacy.line(bytes) : privacy.part(kind, bytes));

describe.each(Object.entries(CASES))('%s', (kind, cases) => {
  test.each(cases)('%s', (marked) => {
    const logged = marked.replace(/«(.*?)(?:¦.*?)?»/g, '$1');
    const kept = marked.replace(/«.*?(?:¦(.*?))?»/g, '$1');
    expect(apply(kind, logged)).toBe(kept);
    expect(apply(kind, kept)).toBe(kept);
  });
});

test('a value of twelve characters may have been generated, and one of eleven was not', () => {
  expect(privacy.part('query', 'code=a1b2c3d4e5f&code=a1b2c3d4e5f6')).toBe('code=a1b2c3d4e5f&code=');
});

test('a value too long to be a word goes unread', () => {
  const words = (length) => `key=${'a+'.repeat(length / 2)}`;
  expect([2000, 2002].map((length) => privacy.part('query', words(length)))).toEqual([words(2000), 'key=']);
});

test('a plain query loses the same values as one that must be searched', () => {
  const word = fc.constantFrom('token', 'session', 'code', 'my-Password', 'id', 'morning', 'a1B2c3D4e5F6', '7', '');
  const long = fc.constantFrom(...[95, 96].map((count) => `${'x'.repeat(count)}token`), 'a'.repeat(2001));
  const piece = fc.tuple(fc.oneof(word, word, word, long), fc.constantFrom(...'=====&&&,.+/:?#*~-_'));
  const secretsIn = (query: string) => namedSecrets(new Unescaped(query), 'url');
  const queries = fc
    .sample(fc.array(piece, { maxLength: 6 }), { seed: 1, numRuns: 3000 })
    .map((all) => all.flat().join(''));
  for (const query of queries) expect(secretsIn(query), query).toEqual(secretsIn(`${query}&[`));
  expect(queries.filter((query) => secretsIn(query).length > 0).length).toBeGreaterThan(300);
});

test('no option keeps a secret in another field', () => {
  const keeping = new Privacy({ keepSecrets: true });
  expect(keeping.field('location', '/cb?code=DE&token=S')).toBe('/cb?code=DE&token=');
  expect(keeping.field('x_custom', `Bearer ${JWT}`)).toBeUndefined();
  expect(keeping.field('http_forwarded', 'for=192.0.2.9;proto=https')).toBe('for=192.0.2.9;proto=https');
});

const strong = (target) =>
  triageTarget(target)
    .filter(({ severity }) => severity !== 'low')
    .map(({ rule, severity }) => `${rule} ${severity}`);

/** The values that the rules' own examples send in a parameter. */
const ATTACKS = BUILT_IN_RULES.flatMap(({ hostile = [] }) => hostile).flatMap(
  (target) => /^\/[\w./]*\?\w+=([^&]+)$/.exec(target)?.[1] ?? [],
);

test('an attack in the place of a secret is found as before, and a real value before it goes', () => {
  const sent = ATTACKS.flatMap((attack) => [attack, `hush7hush${attack}`, `hush!7.hush${attack}`])
    .map((value) => `password=${value}&token=hush`)
    .filter((query) => strong(`/?${query}`).length > 0);
  expect(sent.length).toBeGreaterThan(40);
  for (const query of sent) {
    const kept = privacy.part('query', query);
    expect(strong(`/?${kept}`), query).toEqual(expect.arrayContaining(strong(`/?${query}`)));
    expect(kept, query).not.toContain('hush');
    expect(privacy.part('query', kept), query).toBe(kept);
  }
});

test('an attack stays whole, in a path and a referer too', () => {
  const lookup = '${jndi:ldap://a.example/x}'.replace(/[{}]/g, encodeURIComponent);
  expect(privacy.part('query', `token=hush${lookup}`)).toBe(`token=${lookup}`);
  expect(privacy.part('path', `/a;jsessionid=hush${lookup.replaceAll('/', '%2F')}`)).toContain('=$%7Bjndi');
  expect(privacy.part('referer', `https://a.example/?pwd=hush&token=hush${lookup}`)).toBe(
    `https://a.example/?pwd=&token=${lookup}`,
  );
});

test('no nesting of URLs and JSON hides a password, by default', () => {
  const wrappers = [
    (inner) => `a=1&next=${encodeURIComponent(`/cb?${inner}`)}&b=2`,
    (inner) => `data=${encodeURIComponent(JSON.stringify({ a: 1, query: inner }))}`,
  ];
  const middles = fc.string({ unit: fc.constantFrom(...'&=?/:@" {}[],+ab'), maxLength: 6 });
  const property = fc.property(middles, fc.array(fc.constantFrom(...wrappers), { maxLength: 3 }), (middle, layers) => {
    const query = layers.reduce((inner, wrap) => wrap(inner), `${new URLSearchParams({ pwd: `hush${middle}hush` })}`);
    fc.pre(strong(`/?${query}`).length === 0);
    expect(privacy.part('query', query)).not.toContain('hush');
    expect(privacy.line(`"GET /?${query} HTTP/1.1"`)).not.toContain('hush');
  });
  fc.assert(property, { seed: 24, numRuns: 1000 });
});
