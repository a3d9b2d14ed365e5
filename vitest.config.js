import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['packages/*/test/**/*.test.ts', 'examples/test/**/*.test.ts'],
    testTimeout: 60_000,
    // Sibling packages load as Node loads them for users: built, and not transformed again.
    server: { deps: { external: [/\/packages\/[^/]+\/dist\//] } },
  },
});
