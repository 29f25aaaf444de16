// Sends columns of a page to a script, and takes its reply into the page's own pool of text.

import type { TextPool } from "../../../../core-wasm/pool.ts";
import type { ComponentRow } from "../../../../db/queries/components.ts";
import { typeOfVariable } from "../../../language/check/defaults.ts";
import type { DerivedColumn, RollupFunction, Script, Variable } from "../../../language/definitions.ts";
import type { ValueType } from "../../../language/value-types.ts";
import { isJsonText, isText } from "../../../language/value-types.ts";
import { MAX_PRINTED_LENGTH } from "../../../limits.ts";
import type { Call, Kind, Message, Mishap, Program, Reply } from "../../../scripts/protocol.ts";
import { callFrame } from "../../../scripts/runner.ts";
import { writeStamp } from "../../../time/stamps.ts";
import { cellOf } from "../formula/cells.ts";

/** The script's own fault, which fails the streams of one component. */
export class ScriptError extends Error {}

export interface ScriptRequest {
  script: Script;
  column: DerivedColumn;
  component: ComponentRow;
  frame: Buffer;
  /** The caller has a result to keep already, so it need not begin more. */
  mayStop: boolean;
}

export type RunScript = (request: ScriptRequest) => Promise<Message<Reply>>;

/** What a preview learns of the pages that it runs. */
export interface ScriptLog {
  /** How many more lines it takes. */
  room(): number;
  note(reply: Reply): void;
}

export interface ScriptPage {
  column: DerivedColumn;
  component: ComponentRow;
  zone: string;
  pool: TextPool;
  runScript: RunScript;
  observer?: { script?: ScriptLog };
}

const KINDS: Partial<Record<ValueType, Kind>> = { BOOLEAN: "boolean", DATETIME: "time", STRING: "text" };

const kindOf = (type: ValueType): Kind => (isJsonText(type) ? "json" : (KINDS[type] ?? "number"));

const isWholeType = (type: ValueType) => type === "INTEGER" || type === "LONG";
const MEANS: readonly RollupFunction[] = ["AVG", "TWA"];

/** A mean or a share has its input's type, but is a fraction all the same. */
function isWhole(variable: Variable): boolean {
  if (variable.fan.endsWith("COUNT")) return true;
  const type = variable.function === "DELTA" ? variable.input.type : typeOfVariable(variable);
  return isWholeType(type) && variable.spread === null && !MEANS.includes(variable.function) && variable.fan !== "AVG";
}

const programOf = ({ source, outputs, series }: Script, { derivation }: DerivedColumn): Program => ({
  source,
  inputs: derivation.variables.map((variable) => ({
    name: variable.name,
    kind: kindOf(typeOfVariable(variable)),
    isPoint: series !== null && variable.input.kind === "POINT",
    isWhole: isWhole(variable),
  })),
  outputs: outputs.map(({ name, type }) => ({ name, kind: kindOf(type) })),
  frames: series?.frames,
});

export function scriptError({ column, component }: ScriptPage, { message, line, time }: Mishap): ScriptError {
  const { name, source, series } = column.derivation.script as Script;
  const code = line === null ? "" : (source.split("\n")[line - 1] ?? "").trim().slice(0, 80);
  const where = code ? `, line ${line} (\`${code}\`),` : "";
  const when = time === null ? "" : ` in the ${series ? "page" : "row"} of ${writeStamp(time)}`;
  const failed = `the script \`${name}\`${where} failed on ${column.template.name}/${component.id}${when}`;
  return new ScriptError(`${failed}: ${message.slice(0, MAX_PRINTED_LENGTH)}`);
}

/** A call carries only the text that its own columns hold. */
export function cellsToSend({ column, pool }: ScriptPage, variable: number, cells: Float64Array, texts: TextPool) {
  const read = column.derivation.variables[variable];
  if (!read || !isText(typeOfVariable(read))) return cells;
  return cells.map((cell) => (Number.isNaN(cell) ? NaN : texts.numberOf(pool.textOf(cell))));
}

export interface Sending extends Pick<Call, "state"> {
  columns: Float64Array[];
  texts: TextPool;
  mayStop: boolean;
}

/** Gives the reply with the columns of the page's own output alone. They are shared, so they must not be changed. */
export async function callScript(
  page: ScriptPage,
  { columns, texts, state, mayStop }: Sending,
): Promise<Message<Reply>> {
  const { column, component, zone, pool } = page;
  const script = column.derivation.script as Script;
  const log = page.observer?.script;
  const mode = script.series ? "series" : "rows";
  const program = programOf(script, column);
  const frame = callFrame(
    script.language,
    { mode, program, zone, texts: texts.all(), state, lines: log?.room() ?? 0 },
    columns,
  );
  const { header, columns: all } = await page.runScript({ script, column, component, frame, mayStop });
  log?.note(header);
  if (header.error) throw scriptError(page, header.error);

  const width = all.length / script.outputs.length;
  const own = all.slice(width * script.outputs.indexOf(column)).slice(0, width);
  if (!isText(column.type)) return { header, columns: own };
  // A page of series mode cannot be cut shorter, so only the limit on its reply holds for it.
  if (script.series) pool.computedLength = -Infinity;
  return {
    header,
    columns: own.with(
      -1,
      (own.at(-1) as Float64Array).map((cell) => cellOf(header.texts[cell] ?? null, pool)),
    ),
  };
}
