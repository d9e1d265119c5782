import { Worker } from 'node:worker_threads';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LogsieveError, UsageError } from '../../src/errors.js';
import { Remote } from '../../src/threads/remote.js';
import { collect } from '../support/fixtures.js';

const died = () => new Error('it died');

describe.each([
  ['thread', () => Remote.inThread(new Worker(new URL('./peer.js', import.meta.url)), died)],
  ['process', () => Remote.inProcess('test/threads/peer.js', died)],
])('a %s', (_, start) => {
  function started() {
    const remote = start();
    onTestFinished(() => remote.kill(new Error('the test is over')));
    return remote;
  }

  test('answers overlapping calls, each with a copy of its own value', async () => {
    const remote = started();
    const values = [2n ** 63n, new Map([['a', Uint8Array.of(0, 255)]]), undefined, 'ö'.repeat(1_000_000)];
    expect(await Promise.all(values.map((value) => remote.call('echo', value)))).toEqual(values);
  });

  test('streams pieces in order and then its result, one piece ahead of the caller', async () => {
    const remote = started();
    const pieces = remote.stream('count', 3);
    expect(await pieces.next()).toEqual({ done: false, value: 1 });
    expect(await remote.call('counted')).toBeLessThanOrEqual(2);
    expect([await pieces.next(), await pieces.next(), await pieces.next()]).toEqual([
      { done: false, value: 2 },
      { done: false, value: 3 },
      { done: true, value: 'counted' },
    ]);
  });

  test('delivers the pieces that it did not wait for, before its error', async () => {
    const pieces = started().stream('sendAndFail', ['a', 'b', 'c']);
    for (const value of ['a', 'b', 'c']) expect(await pieces.next()).toEqual({ done: false, value });
    await expect(pieces.next()).rejects.toThrow('failed after its pieces');
  });

  test('passes errors on by their kind, and goes on answering', async () => {
    const remote = started();
    await expect(remote.call('fail', 'usage')).rejects.toStrictEqual(new UsageError('usage'));
    await expect(remote.call('fail', 'other')).rejects.toStrictEqual(new LogsieveError('other'));
    expect(await collect(remote.stream('count', 2))).toEqual([1, 2]);
  });

  test('that dies fails the open call and every later one', async () => {
    const remote = started();
    await expect(remote.call('exit')).rejects.toThrow('it died');
    await expect(remote.call('echo', 1)).rejects.toThrow('it died');
    expect(remote.isAlive).toBe(false);
  });

  test('sends a large piece whole before it blocks, and can then be killed', async () => {
    const remote = started();
    const pieces = remote.stream('sendAndBlock', 5_000_000);
    expect((await pieces.next()).value.length).toBe(5_000_000);
    const refused = expect(pieces.next()).rejects.toThrow('too slow');
    await remote.kill(new Error('too slow'));
    await refused;
  });
});
