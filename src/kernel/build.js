// Compiles the kernel to dist/kernel.wasm, so that an installed logsieve needs no compiler for it.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const folder = fileURLToPath(new URL('.', import.meta.url));
const output = join(folder, '../../dist/kernel.wasm');
const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// The compiler takes several seconds, which is most of a build.
if (readdirSync(folder, { recursive: true }).some((file) => changed(join(folder, file)) >= changed(output))) {
  const { main } = await import('assemblyscript/asc');
  const options =
    '-O3 --noAssert --enable simd --uncheckedBehavior always --runtime minimal --use abort= --initialMemory 256 --disableWarning 112';
  const { error } = await main(
    [join(folder, 'assembly/index.ts'), '--outFile', output, ...options.split(' ')],
    process,
  );
  if (error) process.exitCode = 1;
}
