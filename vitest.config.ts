import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

// Vite would load graphql's ES build beside the CommonJS one that Node gives to Yoga and Pothos.
export const resolve = { alias: [{ find: /^graphql$/, replacement: "graphql/index.js" }] };

export const globalSetup = "test/support/global-setup.ts";
export const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };

/** Files that change what a process keeps (its zone rules, a module, a flag of V8), or that count its children. */
const ISOLATED = [
  "test/{time,zones}/*.test.ts",
  "test/scripts/{waiting,workers}.test.ts",
  "test/limits/json-weight.test.ts",
];

/** These start first, so that no worker is left alone with one of them at the end. */
const LONG = /\/test\/(limits|faults|scripts)\/|(property|counters)\.test/;

class LongFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ project, moduleId }: TestSpecification) =>
      project.name === "isolated" ? 0 : LONG.test(moduleId) ? 1 : 2;
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    globalSetup,
    // Many tests wait for a process or a time limit, so two cores have room for three workers.
    maxWorkers: Math.max(3, availableParallelism() >> 1),
    sequence: { sequencer: LongFilesFirst },
    projects: [
      // Loading the product and compiling PGlite take longer than most files' tests, so a worker does them once.
      {
        resolve,
        test: {
          ...timeouts,
          name: "shared",
          // An `exclude` here would take the place of the command line's.
          include: ["test/**/*.test.ts", ...ISOLATED.map((pattern) => `!${pattern}`)],
          isolate: false,
          setupFiles: "test/support/after-each-file.ts",
        },
      },
      { resolve, test: { ...timeouts, name: "isolated", include: ISOLATED } },
    ],
  },
});
