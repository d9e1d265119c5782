// Bundles the explorer, and the static page's styles and script, into dist/browser. Neither then needs the network.
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = new URL('../../', import.meta.url);

function notices(...packages) {
  const licence = (name) => {
    const folder = new URL(`node_modules/${name}/`, root);
    const file = readdirSync(folder).find((each) => each.startsWith('LICENSE'));
    return readFileSync(new URL(file, folder), 'utf8').trim();
  };
  return packages.map((name) => `/*! ${name}\n\n${licence(name)}\n*/`).join('\n');
}

const common = {
  absWorkingDir: fileURLToPath(root),
  outdir: 'dist/browser',
  bundle: true,
  minify: true,
  // Browsers name their origin when they fetch a module, which would need --public-url behind every proxy.
  format: 'iife',
  target: 'es2023',
};

const entries = (out, ...files) => files.map((file) => ({ in: `src/browser/${file}`, out }));

await build({ ...common, entryPoints: entries('page', 'page/main.ts', 'page/page.css') });
await build({
  ...common,
  entryPoints: entries('explorer', 'main.tsx', 'styles/main.css'),
  loader: { '.woff2': 'dataurl' },
  banner: { js: notices('preact', 'lru-cache'), css: notices('@fontsource-variable/inter') },
});
