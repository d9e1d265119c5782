import { createHash } from 'node:crypto';

/** A hash by which a text can be recognised without being stored. Anyone who has the salt can test a guess. */
export function saltedHash(salt: string, text: string): string {
  return createHash('sha256').update(`${salt} ${text}`).digest('base64');
}
