// Runs one call inside QuickJS. The sandbox calls `run`, and `progress` if that throws.
import type { Call, Port, Printed, Reply } from "../../protocol.ts";
import { readerOf, Texts, writerOf } from "./cells.ts";
import { lockDown, Misuse } from "./lockdown.ts";
import { type Compile, type Compiled, check, compiled, type Stage } from "./programs.ts";
import { stateFromText, stateToText } from "./state.ts";

interface Running extends Stage {
  call: Call;
  /** Of the rows, or the pages' starts. */
  times: Float64Array;
  texts: Texts;
  printed: Printed[];
}

let running: Running;

lockDown((...values) => {
  const { call, printed, times, at } = running;
  if (printed.length >= call.lines) return;
  const shown = (value: unknown) =>
    typeof value === "object" && !(value instanceof Error)
      ? JSON.stringify(value, (_, item) => (ArrayBuffer.isView(item) ? [...(item as Float64Array)] : item))
      : String(value);
  printed.push({ time: times[at] as number, text: values.map(shown).join(" ").slice(0, call.limits.line) });
});

function refuseIfLarger(what: string, bytes: number, limit: number): void {
  if (bytes > limit) throw new Misuse(`${what} more than ${limit / 1024} KiB`);
}

/** Numbers with no null need no converting, which is slow here. */
function valuesOf(port: Port, cells: Float64Array): ArrayLike<unknown> {
  const isPlain = (port.kind === "number" || port.kind === "time") && !cells.includes(NaN);
  return isPlain ? cells : Array.from(cells, readerOf(port, running.call.texts));
}

function runRows(script: Compiled, [, ...given]: Float64Array[]) {
  const { call, times, texts } = running;
  const { inputs, outputs } = call.program;
  const columns = outputs.map(() => new Float64Array(times.length).fill(NaN));
  running.state = call.state === null ? {} : stateFromText(call.state);
  const values = inputs.map((port, i) => valuesOf(port, given[i] as Float64Array));
  script.rows(
    running,
    times,
    values,
    columns,
    outputs.map((port) => writerOf(port, texts)),
  );
  const state = stateToText(running.state);
  refuseIfLarger("`state` holds", state.length, call.limits.stateBytes);
  refuseIfLarger("the outputs of one page take", texts.bytes, call.limits.replyBytes);
  return { state, pages: 1, columns };
}

/** A spread, or `Array.from`, takes several times as long. */
function listOf(cells: ArrayLike<unknown>): unknown[] {
  return Array.prototype.slice.call(cells);
}

/** Gives the function that makes a page's input: plain lists, since a typed array's `map` would turn null into 0. */
function pagerOf(port: Port, [times, cells, starts, ends]: Float64Array[]): (page: number) => unknown {
  const allTimes = listOf(times as Float64Array);
  return (page) => {
    const [from, to] = [starts?.[page], ends?.[page]];
    const values = listOf(valuesOf(port, (cells as Float64Array).subarray(from, to)));
    return port.isPoint ? (values[0] ?? null) : { times: allTimes.slice(from, to), values };
  };
}

function keepOutput(port: Port, output: unknown, from: number, to: number, [keptTimes, kept]: [number[], number[]]) {
  const { times, values } = Object(output) as { times?: ArrayLike<unknown>; values?: ArrayLike<unknown> };
  if (typeof times?.length !== "number" || times.length !== values?.length) {
    throw new Misuse(`\`${port.name}\` takes { times, values }: two lists of the same length`);
  }
  const write = writerOf(port, running.texts);
  for (let i = 0, { length } = times; i < length; i++) {
    const given = times[i];
    const time = typeof given === "object" && given instanceof Date ? given.getTime() : (given as number);
    if (!Number.isInteger(time)) throw new Misuse(`\`${port.name}\` has the time ${time}; give whole milliseconds`);
    if (time < from || time >= to) continue;
    keptTimes.push(time);
    kept.push(write(values[i]));
  }
}

function runSeries(script: Compiled, [, ends, ...given]: Float64Array[], beginPage: () => boolean) {
  const { call, times: starts, texts, assigned } = running;
  const { inputs, outputs } = call.program;
  const kept = outputs.map((): [number[], number[]] => [[], []]);
  const bytes = () => kept.reduce((sum, [times]) => sum + 16 * times.length, texts.bytes);
  const pagers = inputs.map((port, i) => pagerOf(port, given.slice(4 * i)));
  let pages = 0;
  while (pages < starts.length && ((beginPage() && bytes() < call.limits.replyBytes / 4) || pages === 0)) {
    running.at = pages++;
    const [from, to, before] = [starts[running.at] as number, ends?.[running.at] as number, bytes()];
    const series = pagers.map((pager) => pager(running.at));
    for (const [i, output] of script.page(series, { from, to }).entries()) {
      if (output !== undefined) assigned[i] = true;
      if (output != null) keepOutput(outputs[i] as Port, output, from, to, kept[i] as [number[], number[]]);
    }
    refuseIfLarger("the outputs of one page take", bytes() - before, call.limits.replyBytes);
  }
  return { state: null, pages, columns: kept.flat().map((cells) => new Float64Array(cells)) };
}

function replyOf(state: string | null, pages: number, texts: string[]): Reply {
  const assigned = running.call.program.outputs.filter((_, i) => running.assigned[i]).map(({ name }) => name);
  return { texts, state, pages, printed: running.printed, assigned, error: null, isSpent: false };
}

/** Gives the reply's header as JSON, and then its columns. `beginPage` tells whether there is time for another. */
export function run(json: string, cells: ArrayBuffer, compile: Compile, beginPage: () => boolean): unknown[] {
  const [call, lengths]: [Call, number[]] = JSON.parse(json);
  let end = 0;
  const given = lengths.map((length) => {
    end += length;
    return new Float64Array(cells, (end - length) * Float64Array.BYTES_PER_ELEMENT, length);
  });
  const [times = new Float64Array(0)] = given;
  running = { call, times, texts: new Texts(), printed: [], state: undefined, at: -1, assigned: [] };
  if (call.mode === "check") {
    check(call.program, compile);
    return [JSON.stringify(replyOf(null, 0, []))];
  }
  const script = compiled(call.program, compile);
  const { state, pages, columns } = (call.mode === "rows" ? runRows : runSeries)(script, given, beginPage);
  return [
    JSON.stringify(replyOf(state, pages, [...running.texts.numbers.keys()])),
    ...columns.map(({ buffer }) => buffer),
  ];
}

export function progress(): string {
  running.state = undefined;
  return JSON.stringify({ time: running.times[running.at] ?? null, ...replyOf(null, 0, []) });
}
