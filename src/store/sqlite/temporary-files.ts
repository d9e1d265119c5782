import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileProblem, LogsieveError } from '../../errors.js';

/*
 * Some files need a name on disk for a while, such as a database that several processes open. Logs hold personal data,
 * so they must go even if this process is killed outright. A helper sees to that: it waits on a pipe that the system
 * closes when this process ends.
 */

const REMOVAL = { recursive: true, force: true, maxRetries: 5 };
const HELPER = `
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => {});
  process.stdin.resume().on('close', () => {
    for (const path of process.argv.slice(1)) fs.rmSync(path, ${JSON.stringify(REMOVAL)});
  });`;

/** Has files or directories removed when this process ends, however it ends. The result removes them at once. */
export function removeAtExit(...paths: string[]): () => void {
  // In a session of its own, it is spared what is sent to this process's group.
  const helper = spawn(process.execPath, ['--input-type=commonjs', '--eval', HELPER, ...paths], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without the helper, every orderly end still removes them.
  helper.on('error', () => {});
  return () => {
    try {
      for (const path of paths) rmSync(path, REMOVAL);
    } finally {
      helper.kill('SIGKILL');
    }
  };
}

/** The path for a new database that only this user can reach, and a function that removes it. */
export function holdTemporaryDatabase(): { readonly path: string; remove(): void } {
  let directory: string;
  try {
    directory = mkdtempSync(join(tmpdir(), 'logsieve-'));
  } catch (error) {
    throw new LogsieveError(`Cannot make a temporary database in ${tmpdir()} (TMPDIR): ${fileProblem(error)}`);
  }
  return { path: join(directory, 'requests.db'), remove: removeAtExit(directory) };
}

/** Gives `use` such a path, and removes the database afterwards. */
export async function withTemporaryDatabase<Result>(use: (path: string) => Promise<Result>): Promise<Result> {
  const { path, remove } = holdTemporaryDatabase();
  try {
    return await use(path);
  } finally {
    remove();
  }
}
