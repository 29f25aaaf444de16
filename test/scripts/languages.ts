import { describe } from "vitest";

export const python = process.env.HEADRACE_PYTHON || null;

/** `pick` chooses between the JavaScript and the Python spelling. Python's tests are skipped without HEADRACE_PYTHON. */
export function inBothLanguages(tests: (language: string, pick: <T>(js: T, py: T) => T) => void) {
  describe("js", () => tests("js", (js) => js));
  describe.skipIf(!python)("python", () => tests("python", (_, py) => py));
}
