import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/check-filters.js',
    // Most tests start the real command several times. This is a guard against hangs, not a measure of speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // One more than two cores need, since the tests of live use spend their time waiting.
    maxWorkers: 3,
  },
});
