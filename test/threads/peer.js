import { UsageError } from '../../dist/errors.js';
import { answerCalls } from '../../dist/threads/answer-calls.js';

let counted = 0;

answerCalls({
  echo: (value) => value,
  async count(last, send) {
    while (counted < last) await send(++counted);
    return 'counted';
  },
  counted: () => counted,
  sendAndFail(pieces, send) {
    for (const piece of pieces) send(piece);
    throw new Error('failed after its pieces');
  },
  fail(message) {
    throw new (message === 'usage' ? UsageError : TypeError)(message);
  },
  exit: () => process.exit(1),
  async sendAndBlock(length, send) {
    await send('x'.repeat(length));
    for (;;);
  },
});
