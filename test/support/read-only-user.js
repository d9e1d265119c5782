import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

export const NOBODY = 65534;
export const IS_ROOT = process.getuid() === 0;

/** What to put before a command, so that permissions bind it. Root gives up its right to ignore them. */
export const UNPRIVILEGED = IS_ROOT ? ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-dac_override'] : [];

/** Runs the command as a user whom permissions bind. */
export function runUnprivileged(space, args) {
  return space.run(args, { env: { TMPDIR: space.dir }, prefix: UNPRIVILEGED });
}

/** Runs `work` while a directory of the workspace and its files can be read by all and written by none. */
export function whileReadOnly(space, name, work) {
  const restore = makeReadOnly(space, name);
  try {
    return work();
  } finally {
    restore();
  }
}

/** The same until the result is called. */
export function makeReadOnly(space, name) {
  const directory = space.path(name);
  const setModes = (ofFiles, ofDirectory) => {
    for (const file of readdirSync(directory)) chmodSync(join(directory, file), ofFiles);
    chmodSync(directory, ofDirectory);
  };
  setModes(0o444, 0o555);
  return () => setModes(0o644, 0o755);
}
