import { spawn, spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist/cli/main.js');
export const FIXTURES = join(ROOT, 'test/fixtures');

/** A scratch directory in which the real command runs, with nothing of the user's own set-up. */
export class Workspace {
  dir = mkdtempSync(join(tmpdir(), 'logsieve-'));
  db = join(this.dir, 'logsieve.db');
  env = { PATH: process.env.PATH, HOME: this.dir, TZ: 'UTC', NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE };

  path(name) {
    return join(this.dir, name);
  }

  /** Writes a file. A string is taken as one byte for each character. */
  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content, 'latin1');
    return this.path(name);
  }

  /** `prefix` is a program that runs the command, with its arguments. */
  run(args, { env, prefix = [], ...options } = {}) {
    const [program, ...rest] = [...prefix, process.execPath, CLI, ...args];
    const settings = { cwd: this.dir, env: { ...this.env, ...env }, encoding: 'utf8', maxBuffer: 2 ** 30, ...options };
    const { status, stdout, stderr } = spawnSync(program, rest, settings);
    return { status, stdout, stderr };
  }

  /** Runs a shell script in which `logsieve` is the real command. */
  shell(script) {
    chmodSync(this.write('bin/logsieve', `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`), 0o755);
    const env = { ...this.env, PATH: `${this.path('bin')}:${this.env.PATH}` };
    const { status, stdout, stderr } = spawnSync('sh', ['-ec', script], { cwd: this.dir, env, encoding: 'utf8' });
    return { status, stdout, stderr };
  }

  /** The output of a command that must succeed. */
  ok(args, options) {
    const { status, stdout, stderr } = this.run(args, options);
    if (status !== 0) throw new Error(`logsieve ${args.join(' ')} exited with ${status}: ${stderr}`);
    return stdout;
  }

  json(args, options) {
    return JSON.parse(this.ok([...args, '--format', 'json'], options));
  }

  /** Starts a command; `ended` resolves to its status and output. */
  start(args, env, prefix = []) {
    const [program, ...rest] = [...prefix, process.execPath, CLI, ...args];
    const child = spawn(program, rest, { cwd: this.dir, env: { ...this.env, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    child.stdin.on('error', () => {});
    return {
      child,
      output,
      ended: new Promise((resolve) => child.on('close', (status) => resolve({ status, ...output }))),
    };
  }

  /** Reads the database directly, not through the product. */
  sql(query, db = this.db) {
    const connection = new Sqlite(db, { readonly: true });
    try {
      return connection.prepare(query).all();
    } finally {
      connection.close();
    }
  }

  column(query, db) {
    return this.sql(query, db).map((row) => Object.values(row)[0]);
  }

  count() {
    return this.column('SELECT count(*) FROM requests')[0];
  }

  remove() {
    // A process that was just killed may still be writing.
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** Polls until a check holds. A check that throws has not held yet. */
export async function until(check, what = String(check)) {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(20)) {
    if (
      await Promise.resolve()
        .then(check)
        .catch(() => false)
    )
      return;
  }
  throw new Error(`Gave up waiting for ${what}`);
}
