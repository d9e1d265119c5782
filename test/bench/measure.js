import { spawn, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export function timed(space, program, args) {
  const started = performance.now();
  const options = { cwd: space.dir, env: space.env, encoding: 'utf8', maxBuffer: 2 ** 30 };
  const { status, stdout, stderr } = spawnSync(program, args, options);
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  const mebibytes = Number(stderr.trim().split('\n').at(-1)) / 1024;
  return { seconds: (performance.now() - started) / 1000, stdout, mebibytes };
}

export function agree(what, counted, expected) {
  if (Number(counted) !== expected) throw new Error(`${what} counted ${counted}, not ${expected}`);
}

/** Runs the cases in turn, so that a slow minute of the machine hits them all alike, and prints each median. */
export function measure(cases, runs) {
  const results = Object.entries(cases)
    .filter(([, run]) => run)
    .map(([name, run]) => ({ name, run, all: [] }));
  for (let i = 0; i < runs; i++) for (const { run, all } of results) all.push(run());
  return Object.fromEntries(
    results.map(({ name, all }) => {
      const times = all.map(({ seconds }) => seconds).sort((a, b) => a - b);
      const peak = Math.max(...all.map(({ mebibytes }) => mebibytes));
      const median = times[Math.floor(runs / 2)];
      const range = `(${times[0].toFixed(2)} to ${times.at(-1).toFixed(2)})`;
      console.log(
        `${name.padEnd(34)}${median.toFixed(2).padStart(7)} s  ${range}${peak ? `  ${peak.toFixed(0)} MiB` : ''}`,
      );
      return [name, median];
    }),
  );
}

export function ratio(name, value) {
  if (!Number.isNaN(value)) console.log(`  ${name.padEnd(40)}${value.toFixed(2).padStart(6)}`);
}

/** The seconds that each thread of a process spent on a core, as Linux counts them. The main thread comes first. */
export async function busyThreads(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: 'ignore' });
  const busy = new Map();
  while (child.exitCode === null && child.signalCode === null) {
    try {
      for (const id of readdirSync(`/proc/${child.pid}/task`))
        busy.set(
          Number(id),
          Number.parseInt(readFileSync(`/proc/${child.pid}/task/${id}/schedstat`, 'utf8'), 10) / 1e9,
        );
    } catch {
      // A thread ended between the listing and the reading.
    }
    await sleep(20);
  }
  if (child.exitCode !== 0) throw new Error(`${args.join(' ')} failed`);
  return [...busy].sort(([a], [b]) => a - b).map(([, seconds]) => seconds);
}
