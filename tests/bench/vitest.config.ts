// The benchmarks of the web agent and of replay use the end-to-end tests' server and browser, and so their runner.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['bench/web.ts', 'bench/replay*.ts'],
    testTimeout: 1_800_000,
    disableConsoleIntercept: true,
  },
});
