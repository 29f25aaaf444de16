import { afterAll } from "vitest";
import { createRunner, type Runner } from "../../api/scripts/runner.ts";

/**
 * Lets a file's engines use the same script workers one after another, since starting one takes longer than most tests.
 * Gives the way to borrow them.
 */
export function sharedRunners(): (python: string | null) => Runner {
  const resting = new Map<string | null, Runner[]>();
  afterAll(() => Promise.all([...resting.values()].flat().map((runner) => runner.close())));
  return (python) => {
    const alike = resting.get(python) ?? [];
    resting.set(python, alike);
    const runner = alike.pop() ?? createRunner(python);
    let calls = 0;
    let closed: Promise<unknown> | undefined;
    return {
      run(language, frame) {
        calls++;
        return runner.run(language, frame).finally(() => calls--);
      },
      // A script that still runs must end with its engine.
      close: () => (closed ??= calls > 0 ? runner.close() : Promise.resolve(alike.push(runner))),
    };
  };
}
