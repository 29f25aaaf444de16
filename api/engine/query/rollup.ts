// Rolls streams up as they are read, by the deriver's own evaluation of a variable.

import { boundariesIn } from "../../../core-wasm/grid.ts";
import { exclusively } from "../../../core-wasm/host.ts";
import { TextPool } from "../../../core-wasm/pool.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { cite, Refusal } from "../../errors.ts";
import { typeOfVariable } from "../../language/check/defaults.ts";
import { isText } from "../../language/value-types.ts";
import { MAX_CALENDAR_WINDOWS, MAX_WINDOWS_PER_REQUEST } from "../../limits.ts";
import { ceilTo, gridOrInstants, stepped } from "../../time/grid.ts";
import { ALL_TIME, isEmpty, NO_TIME, type Range } from "../../time/ranges.ts";
import type { Binding, Target } from "../evaluate/bindings.ts";
import { sampleFrom } from "../evaluate/inputs/input.ts";
import type { Page } from "../evaluate/page.ts";
import { rowWindowsOf } from "../evaluate/row-windows.ts";
import { variableValues } from "../evaluate/variables.ts";
import type { Context } from "../model/context.ts";
import type { SamplePage, SamplesRequest } from "../model/nouns.ts";
import { breathe } from "../model/pacing.ts";
import { isCount, readsHolds } from "../model/traits.ts";
import { Prefetcher } from "../storage/prefetcher.ts";
import { StreamReader } from "../storage/reader.ts";
import { answerEach } from "./batch.ts";
import { appendSamples, emptyPage, headsOf } from "./cells.ts";
import { incompatibleTypes } from "./read.ts";
import { type RollupOptions, variableOn } from "./variable.ts";

export interface RollupRequest extends SamplesRequest, RollupOptions {
  gaps?: boolean;
}

interface Plan {
  request: RollupRequest;
  binding: Binding;
  target: Target;
  /** The windows of this page, and the end of those of the last page. */
  range: Range;
  end: number;
}

/** Those that start in the range. They go beyond the samples only where they show something, and the range says how far. */
function windowsAsked({ range, gaps, last }: RollupRequest, { variable, windows }: Binding, target: Target): Range {
  const { head } = target.reader;
  const showsEmpty = gaps || isCount(variable);
  const [from, to] = [ceilTo(windows, range.from), ceilTo(windows, range.to)];
  const windowOf = (time: number) => windows.startOf(target.grid.endOf(time) - 1);
  const asked = {
    from: showsEmpty && Number.isFinite(from) ? from : Math.max(from, windowOf(head.first)),
    to:
      (showsEmpty || variable.fillForward) && Number.isFinite(to)
        ? to
        : Math.min(to, windows.endOf(windowOf(head.last))),
  };
  if (isEmpty(asked)) return NO_TIME;
  if (last == null || last > (asked.to - asked.from) / windows.meanLengthMs + 1) return asked;
  if (!windows.stepMs && last > MAX_CALENDAR_WINDOWS) {
    const message = `\`last\` is ${last}, more than ${cite({ MAX_CALENDAR_WINDOWS })}; page with \`from\` for more`;
    throw new Refusal("LIMIT_EXCEEDED", message);
  }
  return { from: Math.max(asked.from, stepped(windows, asked.to, -last)), to: asked.to };
}

function planOf(context: Context, request: RollupRequest, head: Head): Plan {
  const { column, component } = request.stream;
  if (column.kind === "POINT") {
    throw new Refusal(
      "BAD_VALUE",
      `\`${column.name}\` is a POINT, which has no windows; read its plain \`samples\` or \`latest\``,
    );
  }
  if (request.cycle == null && !column.cycle) {
    throw new Refusal(
      "BAD_VALUE",
      `\`${column.name}\` is regular, so \`function\`, \`fill\` and \`gaps\` need a \`cycle\`, such as "hour"`,
    );
  }
  const variable = variableOn(context.catalog, column, request);
  const grid = gridOrInstants(column.cycle, component.zone);
  const target = { variable, reader: new StreamReader(context, head), grid, spans: [ALL_TIME], batch: -1 };
  const windows = gridOrInstants(variable.cycle, component.zone);
  const binding = { variable, targets: [target], windows, filterZone: component.zone, lacks: [] };
  const asked = windowsAsked(request, binding, target);
  const count = Math.min(request.first, context.sizes.step, windows.stepMs ? Infinity : MAX_CALENDAR_WINDOWS);
  const fits = isEmpty(asked) || (asked.to - asked.from) / windows.meanLengthMs + 1 < count;
  const range = fits ? asked : { from: asked.from, to: Math.min(asked.to, stepped(windows, asked.from, count)) };
  return { request, binding, target, range, end: asked.to };
}

async function readWindows({ sizes }: Context, prefetcher: Prefetcher, plan: Plan): Promise<SamplePage | Refusal> {
  const { request, binding, target, range, end } = plan;
  const { variable, windows } = binding;
  const result = emptyPage();
  if (isEmpty(range)) return result;
  const { last } = target.reader.head;
  const reach = variable.input.cycle ? target.grid.endOf(last) : last;
  const upTo = variable.fillForward && Number.isFinite(request.range.to) ? Math.max(reach, request.range.to) : reach;
  const pool = new TextPool();
  // The rest of a page serves only its formula, and a read has none.
  const parts: Partial<Page> = { sizes, prefetcher, grid: windows, bindings: [binding], range, upTo, pool, faults: [] };
  const page = parts as Page;
  const times = boundariesIn(windows, range);
  const rowWindows = rowWindowsOf(page, binding, times);
  const values = await variableValues(page, binding, rowWindows, times);
  // A derived stream would have a notice. A read has no place for one, and must not give a part as the whole.
  if (rowWindows.faults.get("unpromoted")?.includes(1)) {
    return incompatibleTypes(target.reader, range, `rolled up as ${variable.input.type}`);
  }
  const type = typeOfVariable(variable);
  const dictionary = isText(type) ? pool.all() : null;
  const { gaps = false, taken } = request;
  appendSamples(result, { times, values }, { type, dictionary, gaps, limit: Infinity, taken });
  if (range.to >= end) return result;
  result.next = range.to;
  if (result.times.length === 0 && !readsHolds(variable)) {
    // Paging skips empty time. A step of DELTA counts just before its sample.
    const sample = await sampleFrom(target, target.grid.startOf(range.to), pool);
    const next = Math.max(range.to, windows.startOf((sample?.time ?? Infinity) - 1));
    result.next = next < end ? next : null;
  }
  return result;
}

function refuseTooMany(plans: readonly Plan[]): void {
  const counts = plans.map(({ range, binding }) => Math.max(0, range.to - range.from) / binding.windows.meanLengthMs);
  const total = Math.round(counts.reduce((sum, count) => sum + count, 0));
  if (total <= MAX_WINDOWS_PER_REQUEST) return;
  const message = `the request rolls up ${total} windows, more than ${cite({ MAX_WINDOWS_PER_REQUEST })}; ask for fewer streams, a smaller \`first\` or a longer cycle`;
  throw new Refusal("LIMIT_EXCEEDED", message);
}

async function readPlans(context: Context, plans: readonly Plan[]): Promise<(SamplePage | Refusal)[]> {
  refuseTooMany(plans);
  const prefetcher = new Prefetcher(context);
  for (const { binding, target, range } of plans) {
    if (isEmpty(range)) continue;
    // The window before may fill the first, and one more millisecond brings the sample that ends a step.
    const from = binding.variable.fillForward ? binding.windows.startOf(range.from - 1) : range.from;
    target.batch = prefetcher.add(target.reader, { from: target.grid.startOf(from), to: range.to + 1 });
  }
  const pages: (SamplePage | Refusal)[] = [];
  for (const plan of plans) {
    await breathe();
    pages.push(await exclusively(() => readWindows(context, prefetcher, plan)));
  }
  return pages;
}

export async function readRollups(context: Context, requests: readonly RollupRequest[]) {
  const heads = await headsOf(
    context,
    requests.map(({ stream }) => stream),
  );
  return answerEach(
    requests,
    (request, i) => planOf(context, request, heads[i] as Head),
    (plans) => readPlans(context, plans),
  );
}
