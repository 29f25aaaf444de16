// QuickJS, with the modules of `guest/` inside it. It reaches nothing outside but the numbers that it is handed.
import { readFileSync } from "node:fs";
import { newQuickJSWASMModule, newVariant, type QuickJSHandle, RELEASE_SYNC, Scope } from "quickjs-emscripten";
import { bytesOf, type Call, type Message, type Mishap, type Reply } from "../protocol.ts";

export interface Sandbox {
  run(call: Message<Call>): Message<Reply>;
}

const WASM_PAGE_BYTES = 65_536;
const FIRST_WASM_PAGES = 256;
/** Small enough that QuickJS finds runaway recursion before V8 does. */
const STACK_BYTES = 256 * 1024;

const guestModule = (name: string) => readFileSync(new URL(`guest/${name}`, import.meta.url), "utf8");

function mishapOf(thrown: unknown, time: number | null): Mishap {
  const { name, message, stack } = Object(thrown);
  const line = /\bscript:(\d+)/.exec(String(stack))?.[1];
  const text = typeof message === "string" ? `${name}: ${message}` : `it threw ${JSON.stringify(thrown)}`;
  return { message: name === "Misuse" ? message : text, line: line ? Number(line) : null, time };
}

export async function openSandbox(memoryBytes: number): Promise<Sandbox> {
  // QuickJS cannot count its own memory under Emscripten, so the limit is the size of its world.
  const wasmMemory = new WebAssembly.Memory({ initial: FIRST_WASM_PAGES, maximum: memoryBytes / WASM_PAGE_BYTES });
  const runtime = (await newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmMemory }))).newRuntime();
  runtime.setMaxStackSize(STACK_BYTES);
  runtime.setModuleLoader(guestModule);
  const vm = runtime.newContext();
  const guest = vm.unwrapResult(vm.evalCode(guestModule("calls.js"), "calls.js", { type: "module" }));
  runtime.removeModuleLoader();

  let [began, deadline, isLate] = [0, Infinity, false];
  let limits: Call["limits"];
  runtime.setInterruptHandler(() => (isLate ||= performance.now() > deadline));
  const beginPage = vm.newFunction("beginPage", () => {
    const now = performance.now();
    deadline = now + limits.pageMs;
    return now - began < limits.callMs ? vm.true : vm.false;
  });
  const compile = vm.newFunction("compile", (code) => vm.evalCode(vm.getString(code), "script", { type: "global" }));

  function invoke(scope: Scope, name: string, ...parameters: QuickJSHandle[]) {
    return scope.manage(vm.callFunction(scope.manage(vm.getProp(guest, name)), vm.undefined, ...parameters));
  }

  const isNearlyFull = () => wasmMemory.buffer.byteLength > 0.8 * memoryBytes;

  function failure(scope: Scope, thrown: unknown): Message<Reply> {
    const wasLate = isLate;
    [deadline, isLate] = [Infinity, false];
    const { time, ...header } = JSON.parse(vm.getString(vm.unwrapResult(invoke(scope, "progress"))));
    const error = mishapOf(thrown, time);
    // With no memory left for an error, QuickJS throws null.
    const isFull = /out of memory/.test(error.message) || isNearlyFull();
    // When it is interrupted, QuickJS knows only the line of the last call, which may lie before the loop.
    if (wasLate)
      Object.assign(error, { message: `it took more than ${limits.pageMs / 1000} s on one page`, line: null });
    else if (isFull) error.message = `it needs more than ${memoryBytes / 2 ** 20} MiB of memory`;
    return { header: { ...header, error, isSpent: wasLate || isFull }, columns: [] };
  }

  function exchange(scope: Scope, { header, columns }: Message<Call>): Message<Reply> {
    const cells = new Uint8Array(Buffer.concat(columns.map(bytesOf))).buffer;
    const lengths = columns.map(({ length }) => length);
    const given = [vm.newString(JSON.stringify([header, lengths])), vm.newArrayBuffer(cells)];
    const result = invoke(scope, "run", ...given.map(scope.manage), compile, beginPage);
    if (result.error) return failure(scope, vm.dump(result.error));
    // `getLength` reads a view of the memory that is lost once that grows.
    const length = vm.getNumber(scope.manage(vm.getProp(result.value, "length")));
    const [json, ...buffers] = Array.from({ length }, (_, i) => scope.manage(vm.getProp(result.value, i)));
    return {
      header: JSON.parse(vm.getString(json as QuickJSHandle)),
      columns: buffers.map((buffer) => new Float64Array(scope.manage(vm.getArrayBuffer(buffer)).value.slice().buffer)),
    };
  }

  return {
    run(call) {
      ({ limits } = call.header);
      began = performance.now();
      deadline = began + limits.pageMs;
      const reply = Scope.withScope((scope) => exchange(scope, call));
      // Nothing would ever run what a promise has queued, or free it.
      reply.header.isSpent ||= runtime.hasPendingJob();
      // Memory never shrinks, so a later script's error would be put down to it.
      reply.header.isSpent ||= isNearlyFull();
      return reply;
    },
  };
}
