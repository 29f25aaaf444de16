// A window can hold any amount of text, of which its rollup keeps one at most. So only that one joins the page's pool.
import { inCore } from "../../../../core-wasm/host.ts";
import { TextPool } from "../../../../core-wasm/pool.ts";
import type { Samples } from "../../../../core-wasm/samples.ts";
import type { Windows } from "../../../../core-wasm/windows.ts";
import { isText } from "../../../language/value-types.ts";
import type { Range } from "../../../time/ranges.ts";
import { isCount } from "../../model/traits.ts";
import type { Run } from "../../storage/reader.ts";
import type { Binding } from "../bindings.ts";
import { pooled } from "../formula/page-text.ts";
import { type Input, type Operands, samplesOf } from "./input.ts";

export const foldsTexts = ({ variable, windows }: Binding, { grid }: Input): boolean =>
  isText(variable.input.type) && (windows !== grid || isCount(variable));

type Folder = (sofar: Windows, during: readonly Range[]) => Windows;

/** Until they are folded, the piece's texts have the numbers below 0, which no text of the page has. */
export function textFolder(input: Input, piece: Run, pool: TextPool, folderOf: (samples: Operands) => Folder): Folder {
  const own = new TextPool();
  const samples = samplesOf(input, piece, own);
  if (isCount(input.variable)) return folderOf(samples);
  const fold = folderOf({ ...samples, values: mapped(samples, (cell) => -1 - cell) });
  return (sofar, during) => {
    const windows = fold(sofar, during);
    return { ...windows, values: mapped(windows, (cell) => (cell < 0 ? pooled(own.textOf(-1 - cell), pool) : cell)) };
  };
}

const mapped = ({ values }: Pick<Samples, "values">, change: (cell: number) => number) => inCore(values.map(change));
