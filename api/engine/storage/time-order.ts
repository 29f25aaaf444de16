import type { Samples } from "../../../core-wasm/samples.ts";

function ascends(times: Float64Array): boolean {
  for (let i = 1; i < times.length; i++) if ((times[i] as number) <= (times[i - 1] as number)) return false;
  return true;
}

/** Of samples at the same time, the last wins. */
export function inTimeOrder<Given extends Samples>(samples: Given): Given {
  const { times, values } = samples;
  if (ascends(times)) return samples;
  const timeAt = (index: number | undefined) => times[index as number] as number;
  const order = Array.from(times.keys())
    .sort((a, b) => timeAt(a) - timeAt(b))
    .filter((index, i, sorted) => timeAt(index) !== timeAt(sorted[i + 1]));
  const pick = (cells: Float64Array) => new Float64Array(order.map((index) => cells[index] as number));
  return { ...samples, times: pick(times), values: pick(values) };
}
