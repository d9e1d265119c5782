/*
 * The garbage collector lets some 60 MB of arrays pile up before it frees them, and each new one then costs fresh
 * pages. An array that is sent through a closed port is freed at once. From Node 22 on, `buffer.transfer(0)` would do.
 */

const { port1: nowhere } = new MessageChannel();
nowhere.close();

/** Frees the memory of an array and leaves it empty, unless it is already. No other array may share its buffer. */
export function release({ buffer }: ArrayBufferView): void {
  if (buffer.byteLength > 0) nowhere.postMessage(undefined, [buffer as ArrayBuffer]);
}
