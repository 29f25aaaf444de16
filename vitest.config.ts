import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// Vite would load graphql's ES build beside the CommonJS one that Node gives to Yoga and Pothos.
export const resolve = { alias: [{ find: /^graphql$/, replacement: "graphql/index.js" }] };

export const globalSetup = "test/support/global-setup.ts";
export const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };

/** Files that change what a process keeps: the zone rules that it follows, a module, or a flag of V8. */
const ISOLATED = ["test/{time,zones}/*.test.ts", "test/scripts/waiting.test.ts", "test/limits/json-weight.test.ts"];

export default defineConfig({
  test: {
    globalSetup,
    // Many tests wait for a process or a time limit, so two cores have room for three workers.
    maxWorkers: Math.max(3, availableParallelism() >> 1),
    projects: [
      // Loading the product and compiling PGlite take longer than most files' tests, so a worker does them once.
      {
        resolve,
        test: {
          ...timeouts,
          name: "shared",
          include: ["test/**/*.test.ts"],
          exclude: ISOLATED,
          isolate: false,
          setupFiles: "test/support/after-each-file.ts",
        },
      },
      { resolve, test: { ...timeouts, name: "isolated", include: ISOLATED } },
    ],
  },
});
