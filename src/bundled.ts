/*
 * Commands, worker threads and child processes run from one script, which `cli/bundle.js` makes of the modules in
 * `dist/`. Loading hundreds of modules would take longer than the work on a small log. The library is not bundled.
 */

// An `import` of a module of Node's would load everything that it can export.
const { readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { Script } = process.getBuiltinModule('node:vm');

export const BUNDLE = new URL('bundle.js', import.meta.url);

/**
 * What V8 compiled of the bundle while the package was built. Node's own compile cache is not used, because it would
 * leave files behind whenever a command runs, and Node 20 has none.
 */
export const CODE_CACHE = new URL(`bundle-${process.version}-${process.arch}.cache`, import.meta.url);

/** The bundled modules that something starts from, by their path in `dist/`. Each is run when it is first asked for. */
type Entries = Readonly<Record<string, () => unknown>>;

function cachedCode(): Buffer | undefined {
  try {
    return readFileSync(CODE_CACHE);
  } catch {
    // Another Node built the package, so this one compiles as it goes.
    return undefined;
  }
}

export const script = new Script(readFileSync(BUNDLE, 'latin1'), { filename: BUNDLE.href, cachedData: cachedCode() });

const entries: Entries = script.runInThisContext()(createRequire(BUNDLE), BUNDLE.href);

export function bundled<Module>(path: string): Module {
  return entries[path]() as Module;
}
