import { defineConfig } from 'vitest/config';

export default defineConfig({
  cacheDir: '../../../node_modules/.vite',
  test: {
    include: ['*.check.ts'],
    // The work is in child processes, so the files can overlap even on two cores.
    maxWorkers: 3,
    maxConcurrency: 3,
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
});
