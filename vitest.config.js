import { defineConfig } from 'vitest/config';

/** These change the working folder or the environment, so each file needs a process of its own. */
const COMMAND_TESTS = 'packages/{cli,tooling}/test/**/*.test.ts';

export default defineConfig({
  test: {
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Sibling packages load as Node loads them for users: built, and not transformed again.
    server: { deps: { external: [/\/packages\/[^/]+\/dist\//] } },
    projects: [
      { extends: true, test: { name: 'command', include: [COMMAND_TESTS] } },
      {
        extends: true,
        test: {
          name: 'library',
          include: ['packages/*/test/**/*.test.ts', 'examples/test/**/*.test.ts'],
          exclude: [COMMAND_TESTS],
          isolate: false,
        },
      },
    ],
  },
});
