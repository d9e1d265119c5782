// Makes the script that `bundled.ts` loads, from what tsc has put into dist/.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path/posix';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

/** What worker threads and child processes start from. Each file is replaced by one that runs its bundled copy. */
const WORKERS = [
  'engines/sqlite/dictionary/worker.js',
  'engines/sqlite/query-process.js',
  'ingest/encode/worker.js',
  'ingest/follow/background-process.js',
  'serve/query-process.js',
];

/**
 * The packages that nearly every command loads, and those that `require` loads with a warning on Node 22.12. The others
 * are loaded from node_modules when they are needed.
 */
const BUNDLED_PACKAGES = [
  'cli-table3',
  'hyparquet-writer',
  'lru-cache',
  'preact',
  'preact-render-to-string',
  'string-width',
  'valibot',
  'yargs',
];

/** Loading string-width sets up Unicode's tables, which only help and text in other scripts need. */
const widthsOnFirstUse = {
  name: 'string-width on first use',
  setup(bundler) {
    bundler.onResolve({ filter: /^string-width$/ }, ({ kind, resolveDir }) =>
      kind === 'import-statement' ? { namespace: 'deferred', path: relative('.', resolveDir) } : undefined,
    );
    bundler.onLoad({ namespace: 'deferred', filter: /./ }, ({ path }) => ({
      contents: `export default (text, options) => require('string-width').default(text, options);`,
      resolveDir: path,
    }));
  },
};

/** yargs looks for translations and a package.json from where it lies. In the bundle, that would lead out of the package. */
const yargsAtHome = {
  name: 'yargs at home',
  setup(bundler) {
    bundler.onLoad({ filter: /yargs.lib.platform-shims.esm\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8')
        .replace('../../../locales', '../locales')
        .replace('mainFilename || process.cwd()', '__dirname'),
    }));
  },
};

/** kernel.wasm holds this compiler's memory allocator. */
const KERNEL_RUNTIME = 'node_modules/assemblyscript/std';

/** The licence of each package that some of these files belong to. */
function notices(files) {
  const folders = new Set(files.flatMap((file) => /^(?!deferred:).*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    return `${name} ${version}\n\n${readFileSync(join(folder, licence), 'utf8').trim()}\n`;
  });
}

const entries = ['cli/program.js', ...WORKERS].map((path) => `'${path}': () => require('./${path}')`);
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const { outputFiles, metafile } = await build({
  absWorkingDir: process.cwd(),
  stdin: { contents: `entries = { ${entries.join(', ')} };`, resolveDir: 'dist' },
  bundle: true,
  platform: 'node',
  external: Object.keys(dependencies).filter((name) => !BUNDLED_PACKAGES.includes(name)),
  plugins: [widthsOnFirstUse, yargsAtHome],
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'bundleUrl' },
  legalComments: 'none',
  metafile: true,
  write: false,
});

// V8 keeps a script of ASCII in half the memory. esbuild leaves other characters only in comments and patterns, raw ones too.
const code = outputFiles[0].text.replace(/[^\0-\x7f]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
const head = '// The licences of the packages in this file are in bundle-licences.txt.';
for (const file of readdirSync('dist')) if (file.endsWith('.cache')) rmSync(join('dist', file));
writeFileSync(
  'dist/bundle.js',
  `${head}\n(function (require, bundleUrl) {\n'use strict';\nlet entries;\n${code}return entries;\n})\n`,
);
writeFileSync(
  'dist/bundle-licences.txt',
  notices([...Object.keys(metafile.inputs), KERNEL_RUNTIME]).join(`\n${'-'.repeat(80)}\n\n`),
);
for (const path of WORKERS) {
  const loader = relative(dirname(path), 'bundled.js');
  writeFileSync(join('dist', path), `import { bundled } from '${loader}';\n\nbundled('${path}');\n`);
}

/*
 * V8 compiles a function when it is first called, so the code cache is taken after some everyday commands. If they fail,
 * as they do before SQLite's binding is built, it only holds less.
 */
const REHEARSAL = `
  import { writeFileSync } from 'node:fs';
  import { bundled, CODE_CACHE, script } from '${pathToFileURL('dist/bundled.js')}';
  const { main } = bundled('cli/program.js');
  const db = ['--db', process.argv[1]];
  for (const args of [['import', 'samples', ...db], ['top', 'path', ...db], ['report', '--from', 'samples/access.log']])
    await main(args);
  writeFileSync(CODE_CACHE, script.createCachedData());`;
const scratch = 'dist/rehearsal';
mkdirSync(scratch, { recursive: true });
// Neither the builder's settings nor options for V8 may apply: a cache fits only the options that it was made with.
spawnSync(process.execPath, ['--input-type=module', '--eval', REHEARSAL, join(scratch, 'logsieve.db')], {
  env: { XDG_CONFIG_HOME: scratch },
  stdio: 'ignore',
});
rmSync(scratch, { recursive: true });
