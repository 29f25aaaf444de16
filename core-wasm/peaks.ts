import { kernels, pointerTo } from "./host.ts";
import type { Range, Samples } from "./samples.ts";

const wasm = kernels<{ foldPeaks(...parameters: number[]): void }>();

const PIXEL_CELLS = 8;

/** Outside the core's memory, so that they can be held across an await. */
export const emptyPixels = (width: number): Float64Array => new Float64Array(width * PIXEL_CELLS).fill(NaN);

/** `pixels` is in the core's memory. The samples lie in the range, after any that were folded before. */
export function foldPeaks(pixels: Float64Array, { times, values }: Samples, { from, to }: Range): void {
  const width = pixels.length / PIXEL_CELLS;
  wasm.foldPeaks(pointerTo(times), pointerTo(values), times.length, from, to - from, width, pixels.byteOffset);
}

/** Visits the distinct samples that each pixel kept, in time order. */
export function forEachPeak(pixels: Float64Array, visit: (pixel: number, time: number, value: number) => void): void {
  let previous = -Infinity;
  for (let at = 0; at < pixels.length; at += PIXEL_CELLS) {
    if (Number.isNaN(pixels[at])) continue;
    const lowIsFirst = (pixels[at + 2] as number) < (pixels[at + 4] as number);
    for (const cell of lowIsFirst ? [0, 2, 4, 6] : [0, 4, 2, 6]) {
      const time = pixels[at + cell] as number;
      if (time > previous) visit(at / PIXEL_CELLS, time, pixels[at + cell + 1] as number);
      previous = time;
    }
  }
}
