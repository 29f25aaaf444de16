import { execFileSync } from "node:child_process";
import { describe } from "vitest";

export const python = process.env.HEADRACE_PYTHON || null;

const PRINT_VERSION = "from importlib.metadata import version; print(version('pandas'))";
const hasOldPandas = python && execFileSync(python, ["-c", PRINT_VERSION], { encoding: "utf8" }).startsWith("1.");

/** pandas 1 counts nanoseconds. */
export const earliestInPandas = hasOldPandas ? "1678-01-01T00:00:00Z" : "0001-01-01T00:00:00Z";

/** `pick` chooses between the JavaScript and the Python spelling. Python's tests are skipped without HEADRACE_PYTHON. */
export function inBothLanguages(tests: (language: string, pick: <T>(js: T, py: T) => T) => void) {
  describe("js", () => tests("js", (js) => js));
  describe.skipIf(!python)("python", () => tests("python", (_, py) => py));
}
