// Trials that are too long for CI. The script beside each folder installs what it needs, and runs it.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['platforms/**/*.test.ts'],
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
