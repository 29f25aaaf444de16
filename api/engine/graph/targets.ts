// Where a path leads from many components, as columns.
import type { Hop } from "../../language/definitions.ts";
import type { Context } from "../model/context.ts";
import { atOrigin, walk } from "./walk.ts";

/** An entry for each origin and each component that it ever reaches. The columns may be shared, so they must not be changed. */
export interface Targets {
  /** Where each origin's entries begin, and where the last one's end. An origin's are in the order of their keys. */
  offsets: Int32Array;
  components: Float64Array;
  /** The targets' own zones. Null if none has one. */
  zones: (string | null)[] | null;
  /** Where each entry's spans begin, and where the last one's end, counted in spans. */
  spanOffsets: Int32Array;
  /** The `from` and `to` of each span. An entry's are normalized, and never none. */
  spans: Float64Array;
}

/** The origins ascend, and the path has a hop. Throws `TooWide` if fewer origins must be walked at a time. */
export async function targetsAlong({ tx }: Context, path: readonly Hop[], origins: Float64Array): Promise<Targets> {
  const start = Array.from(origins, (key, origin) => ({ ...atOrigin(key, null), origin }));
  const reached = (await walk(tx, path, start)).toSorted((a, b) => a.origin - b.origin || a.component - b.component);
  const [offsets, spanOffsets] = [new Int32Array(origins.length + 1), new Int32Array(reached.length + 1)];
  for (const [i, { origin, spans }] of reached.entries()) {
    offsets[origin + 1] = i + 1;
    spanOffsets[i + 1] = (spanOffsets[i] as number) + spans.length;
  }
  for (let i = 0; i < origins.length; i++) offsets[i + 1] = Math.max(offsets[i] as number, offsets[i + 1] as number);
  return {
    offsets,
    components: Float64Array.from(reached, ({ component }) => component),
    zones: reached.some(({ zone }) => zone !== null) ? reached.map(({ zone }) => zone) : null,
    spanOffsets,
    spans: new Float64Array(reached.flatMap(({ spans }) => spans.flatMap(({ from, to }) => [from, to]))),
  };
}
