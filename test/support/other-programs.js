import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';

const PYTHON = `
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], timeout=60)
for line in sys.stdin:
    answer = None
    exec(line)
    print(answer, flush=True)`;

/** A Python program with the database open as `db`. `run` executes one line in it, and gives its `answer` as text. */
export function startPython(db) {
  const child = spawn('python3', ['-c', PYTHON, db], { stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = once(child, 'close');
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  onTestFinished(() => void child.kill('SIGKILL'));
  return {
    async run(line) {
      child.stdin.write(`${line}\n`);
      const { value, done } = await answers.next();
      if (done) throw new Error(`Python failed at: ${line}`);
      return value;
    },
    stop() {
      child.stdin.end();
      return ended;
    },
  };
}

/** The requests in a `cp` of the database's one file, or undefined if that copy is not sound. */
export function countInCopy(space, db = space.db) {
  const copy = space.path('plain-copy.db');
  for (const suffix of ['', '-wal', '-shm']) rmSync(copy + suffix, { force: true });
  spawnSync('cp', [db, copy]);
  const isSound = space.column('PRAGMA integrity_check', copy)[0] === 'ok';
  return isSound ? space.column('SELECT count(*) FROM requests', copy)[0] : undefined;
}

export const AT_REST = ['logsieve.db', 'logsieve.db-lock'];

export function databaseFilesIn(directory) {
  return readdirSync(directory).filter((name) => name.startsWith('logsieve.db'));
}
