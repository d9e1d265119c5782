import { fchmodSync, fchownSync, fstatSync } from 'node:fs';

/** Who may use a file. A `uid` of -1 leaves the owner as it is. */
export interface Access {
  readonly uid: number;
  readonly gid: number;
  readonly mode: number;
}

/** Gives an open file an owner, group and mode, as far as this user may. Only root can give a file away. */
export function grantAccess(descriptor: number, { uid, gid, mode }: Access): void {
  for (const owner of [uid, -1]) {
    try {
      fchownSync(descriptor, owner, gid);
      break;
    } catch {
      // The second attempt changes only the group.
    }
  }
  // If the group could not be set, the file's present group gets no more rights than everybody has.
  const groupBits = fstatSync(descriptor).gid === gid ? 0o070 : (mode & 0o007) << 3;
  try {
    fchmodSync(descriptor, mode & (0o707 | groupBits));
  } catch {
    // Some file systems have no permissions.
  }
}
