import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';

/*
 * Some temporary files need a name on disk, such as a database that several processes open. They hold personal data, so
 * they must be removed even if this process is killed. A helper process does that: it waits on a pipe, which the system
 * closes when this process ends.
 */

const REMOVAL = { recursive: true, force: true, maxRetries: 5 };
const HELPER = `
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => {});
  process.stdin.resume().on('close', () => {
    for (const path of process.argv.slice(1)) fs.rmSync(path, ${JSON.stringify(REMOVAL)});
  });`;

/**
 * Removes files or directories when this process ends, however it ends. Call the returned function to remove them now.
 */
export function removeAtExit(...paths: string[]): () => void {
  // The helper is detached, so that signals to this process's group do not reach it.
  const helper = spawn(process.execPath, ['--input-type=commonjs', '--eval', HELPER, ...paths], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // If the helper cannot start, an orderly exit still removes the files.
  helper.on('error', () => {});
  return () => {
    try {
      for (const path of paths) rmSync(path, REMOVAL);
    } finally {
      helper.kill('SIGKILL');
    }
  };
}
