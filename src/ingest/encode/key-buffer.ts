import type { ByteString } from '../../text/bytes.js';

/** A reusable buffer in which to build a key for an `Interner`. */
export class KeyBuffer {
  buffer = Buffer.allocUnsafeSlow(1024);
  view = new DataView(this.buffer.buffer);

  /** Makes room, keeping the first `kept` bytes. */
  reserve(length: number, kept = 0): void {
    if (length <= this.buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(2 * length);
    this.buffer.copy(larger, 0, 0, kept);
    this.buffer = larger;
    this.view = new DataView(larger.buffer);
  }

  load(bytes: ByteString, at = 0): void {
    this.reserve(at + bytes.length, at);
    this.buffer.write(bytes, at, 'latin1');
  }
}
