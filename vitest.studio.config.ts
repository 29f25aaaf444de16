import { defineConfig } from "vitest/config";
import { globalSetup, resolve, timeouts } from "./vitest.config.ts";

export default defineConfig({
  resolve,
  test: {
    ...timeouts,
    globalSetup,
    maxWorkers: 2,
    include: ["test/studio/*.browser.ts"],
    expect: { poll: { timeout: 30_000 } },
  },
});
