// Bundles the explorer into dist/browser, so that an installed logsieve needs neither these libraries nor the network.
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

await build({
  absWorkingDir: fileURLToPath(root),
  entryPoints: [
    { in: 'src/browser/main.tsx', out: 'explorer' },
    { in: 'src/browser/styles/main.css', out: 'explorer' },
  ],
  outdir: 'dist/browser',
  bundle: true,
  minify: true,
  // Browsers name their origin when they fetch a module, which would need --public-url behind every proxy.
  format: 'iife',
  target: 'es2023',
  loader: { '.woff2': 'dataurl' },
  banner: { js: notices('preact', 'uplot', 'lru-cache'), css: notices('uplot', '@fontsource-variable/inter') },
});
