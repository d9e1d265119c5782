import { createRequire } from 'node:module';
import type * as Whatwg from '@exodus/bytes/encoding-lite.js';

/** Decodes a small text file as an editor saved it: in UTF-8, or in UTF-16 with a byte order mark. */
export function savedText(bytes: Uint8Array): string {
  // Loaded on demand, because most runs read no such file.
  const whatwg: typeof Whatwg = createRequire(import.meta.url)('@exodus/bytes/encoding-lite.js');
  return whatwg.legacyHookDecode(bytes);
}
