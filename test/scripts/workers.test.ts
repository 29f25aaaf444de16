// What happens to a worker between calls is never blamed on the next script.
import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { callFrame, createRunner } from "../../api/scripts/runner.ts";
import { inBothLanguages, python } from "./languages.ts";

/** Gives the way to run code for one row, which gives `y` or the error. */
function runnerOf(language) {
  const runner = createRunner(python);
  onTestFinished(async () => void (await runner.close()));
  return async (source, mode = "rows") => {
    const program = { source, inputs: [], outputs: [{ name: "y", kind: "number" }] };
    const call = { mode, program, zone: "UTC", texts: [], state: null, lines: 0 };
    const { header, columns } = await runner.run(language, callFrame(language, call, [Float64Array.of(0)]));
    return header.error?.message ?? columns[0]?.[0];
  };
}

/** The children of this process that run scripts. */
const workerIds = () =>
  execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, parent, ...command]) => Number(parent) === process.pid && /scripts|defunct/.test(command.join()))
    .map(([id]) => Number(id));

inBothLanguages((language) => {
  test("a worker that died while idle is replaced", async () => {
    const run = runnerOf(language);
    await run("y = 1");
    const [worker] = workerIds();
    process.kill(worker, "SIGKILL");
    // A dying process loses its arguments before it has ended, so `ps` would call it gone too soon.
    await vi.waitFor(() => expect(() => process.kill(worker, 0)).toThrow("ESRCH"));
    expect(await run("y = 2")).toBe(2);
  });

  test.each(["SIGINT", "SIGTERM"])(
    "%s to all the server's processes leaves the stopping to the server",
    async (signal) => {
      const run = runnerOf(language);
      await run("y = 1");
      const before = workerIds();
      process.kill(before[0], signal);
      expect([await run("y = 2"), workerIds()]).toEqual([2, before]);
    },
  );
});

test("an error after another script's large allocation keeps its own words", async () => {
  const run = runnerOf("js");
  expect(await run("y = new Uint8Array(22e7).length")).toBe(22e7);
  expect(await run("y = unknown")).toMatch(/not defined/);
});

test("a script may declare its own `time` and `page`", async () => {
  const run = runnerOf("js");
  const source = "const time = 2, page = 3; y = time * page";
  expect([await run(source, "check"), await run(source)]).toEqual([undefined, 6]);
});

test.skipIf(!python)("a warning is not given as the reason why a worker died", async () => {
  const run = runnerOf("python");
  const warn = "import os, time, warnings; warnings.warn('old news'); time.sleep(0.1)";
  await run(warn);
  expect(await run("import os; os._exit(3)")).toBe("its worker died: it ended with code 3");
  expect(await run(`${warn}; os.kill(os.getpid(), 9)`)).toBe("its worker died: it ended with SIGKILL");
});
