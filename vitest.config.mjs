import { defineConfig } from 'vitest/config';

const project = (name, include, options = {}) => ({
  test: { name, include: [include], testTimeout: 120_000, hookTimeout: 120_000, ...options },
});

// One VS Code at a time, with patience for a busy machine.
const inEditor = { fileParallelism: false, hookTimeout: 300_000, expect: { poll: { timeout: 30_000, interval: 100 } } };

export default defineConfig({
  test: {
    projects: [
      project('core', 'test/{core,backend,probes,cli,corpus}/**/*.test.ts'),
      project('python', 'test/python/**/*.test.ts'),
      project('stores', 'test/stores/**/*.test.ts', { fileParallelism: false, testTimeout: 600_000 }),
      project('host', 'test/host/**/*.test.ts', inEditor),
      // VS Code's own dialogs and menus sometimes drop a click. The report marks a journey that needed its second try.
      project('e2e', 'test/e2e/**/*.test.ts', { ...inEditor, retry: 1 }),
    ],
  },
});
