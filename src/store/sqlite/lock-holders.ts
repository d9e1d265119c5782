import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { printable } from '../../text/printable.js';

/* Finds the processes that have locked a file. Only Linux tells, in /proc/locks; see proc_locks(5). */

/** `1: POSIX  ADVISORY  WRITE 4242 fe:00:2247488 1073741824 1073742335` */
const LOCK = /^\d+: \w+ +\w+ +(READ|WRITE) +(\d+) +\w+:\w+:(\d+) (\d+) /gm;
/** Every open connection locks this byte of the `-shm` file, also outside a transaction (sqlite.org/walformat.html). */
const CONNECTED_BYTE = '128';

function systemText(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/**
 * Returns the ids of the processes that have locked any of the files. If some hold a write lock, only those are
 * returned.
 */
export function lockHolders(files: readonly string[]): number[] {
  // Devices are not compared, because Btrfs and overlays number them differently here and in `stat`.
  const inodes = files.map((file) => String(statSync(file, { bigint: true, throwIfNoEntry: false })?.ino));
  const locks = [...systemText('/proc/locks').matchAll(LOCK)].filter(
    ([, , , inode, start]) => inodes.includes(inode) && start !== CONNECTED_BYTE,
  );
  const writing = locks.filter(([, kind]) => kind === 'WRITE');
  return [...new Set((writing.length > 0 ? writing : locks).map(([, , pid]) => Number(pid)))];
}

/** A program's name and, for logsieve, its command. The other arguments may be secret. */
function programOf(pid: number): string {
  const [program, ...rest] = systemText(`/proc/${pid}/cmdline`).split('\0');
  const script = rest.findIndex((word) => /(?:^|\/)logsieve$|dist\/cli\/main\.js$/.test(word));
  if (script < 0) return printable(basename(program)) || 'a program';
  return `logsieve ${/^[a-z]+$/.exec(rest[script + 1])?.[0] ?? ''}`.trim();
}

/** `logsieve import (process 4242)`, or `otherwise` if no holder can be found. */
export function describeHolders(files: readonly string[], otherwise = 'another program'): string {
  const all = lockHolders(files);
  const others = all.filter((pid) => pid !== process.pid);
  return (
    (others.length > 0 ? others : all).map((pid) => `${programOf(pid)} (process ${pid})`).join(' and ') || otherwise
  );
}
