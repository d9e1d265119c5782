import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/workspace.js';

/** Each part of `src/` may import only from the parts before it. */
const LAYERS =
  `errors bundled package-files threads text kernel options net time url agents files input formats triage audience parse
  store/sqlite store/columns store/chunks store/schema store/sessions store/values store/findings store/audience store/pushes
  store/history store/removal store/requests store/health
  analysis query engines reports history ingest output components html library index serve browser cli`.split(/\s+/);

const FILES = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((file) => /\.tsx?$/.test(file));
const source = (file) => readFileSync(join(ROOT, 'src', file), 'utf8');

/** Each pair of a file and a file that it imports. Imports of types count, and so do those at run time. */
const IMPORTS = FILES.flatMap((file) =>
  [...source(file).matchAll(/(?:from |import\()'(\.[^']*)\.js'/g)].map(([, path]) => {
    const target = join(dirname(file), path);
    return [file, FILES.includes(`${target}.ts`) ? `${target}.ts` : `${target}.tsx`];
  }),
);

/** One circle among pairs of an importer and what it imports, or an empty list. */
function circleIn(pairs) {
  const cleared = new Set();
  const search = (path) => {
    for (const [from, to] of pairs) {
      if (from !== path.at(-1) || cleared.has(to)) continue;
      const circle = path.includes(to) ? path.slice(path.indexOf(to)) : search([...path, to]);
      if (circle) return circle;
    }
    cleared.add(path.at(-1));
  };
  return pairs.map(([from]) => !cleared.has(from) && search([from])).find(Boolean) ?? [];
}

test('each part of the source imports only from the parts before it', () => {
  const layerOf = (file) => LAYERS.findIndex((layer) => new RegExp(`^${layer}[/.]`).test(file));
  expect(FILES.filter((file) => layerOf(file) < 0)).toEqual([]);
  expect(IMPORTS.length).toBeGreaterThan(FILES.length);
  expect(IMPORTS.filter(([from, to]) => layerOf(to) > layerOf(from))).toEqual([]);
});

test('no files import each other in a circle, and no folders do', () => {
  const pairs = (text) => text.split(' ').map((pair) => [...pair]);
  expect(circleIn(pairs('ab bc cb cd'))).toEqual(['b', 'c']);
  expect(circleIn(IMPORTS)).toEqual([]);
  const folders = IMPORTS.map((pair) => pair.map(dirname)).filter(([from, to]) => from !== to && to !== '.');
  expect(circleIn(folders)).toEqual([]);
});

test('the tests mirror the source', () => {
  const foldersIn = (top) =>
    readdirSync(join(ROOT, top), { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  const ofTestsAlone = ['bench', 'fixtures', 'release', 'support'];
  expect(foldersIn('test').filter((name) => !ofTestsAlone.includes(name))).toEqual(foldersIn('src'));
});

const filesMatching = (pattern) => FILES.filter((file) => pattern.test(source(file)));

test('only the store writes to SQLite', () => {
  const writers = filesMatching(/['"`](?:INSERT (?:OR|INTO)|UPDATE [\w$]|DELETE FROM|VACUUM)/);
  expect(writers).toContain('store/removal/removal.ts');
  expect(writers.filter((file) => !/^(?:store|engines\/clickhouse)\//.test(file))).toEqual([]);
});

test('commands reach the data only through the core', () => {
  const beneath =
    /^import (?!type).*'(?:\.\.\/)+(?:store|analysis|ingest|engines)\/|import\('(?:\.\.\/)+(?:store|analysis|ingest|engines)\//m;
  expect(filesMatching(beneath)).toContain('library/source/snapshot.ts');
  expect(filesMatching(beneath).filter((file) => file.startsWith('cli/'))).toEqual([]);
});
