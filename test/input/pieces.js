/** Bytes in pieces of a size. Like a real source, it reuses its memory for each piece. */
export async function* inPieces(bytes, size) {
  const memory = Buffer.alloc(Math.min(size, bytes.length));
  for (let at = 0; at < bytes.length; at += size) yield memory.subarray(0, bytes.copy(memory, 0, at));
}
