import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // Vite would load graphql's ES build beside the CommonJS one that Node gives to Yoga and Pothos.
  resolve: { alias: [{ find: /^graphql$/, replacement: "graphql/index.js" }] },
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // By default two cores would get one worker.
    maxWorkers: Math.max(2, availableParallelism() >> 1),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
