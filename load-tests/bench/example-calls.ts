// A call of any declared function, on the variables `x`, `count`, `time`, `label` and `json`.
import type { FormulaFunction } from "../../api/language/formula/declaration.ts";

/** By the function's and the parameter's name, or else the parameter's, or else its type. */
const ARGUMENTS: Record<string, string> = {
  "toText x": "x",
  "JSON_Value path": '"$.pump.flow"',
  path: '"$.pump"',
  json: "json",
  "isJSON text": "json",
  time: "time",
  from: "0",
  to: "time",
  start: "count",
  count: "count",
  digits: "2",
  alpha: "0.2",
  part: '"2"',
  regex: '"[0-4]+"',
  replacement: '"<$&>"',
  pattern: '"yyyy-MM-dd HH:mm:ss"',
  zone: '"America/New_York"',
  filter: '"peak"',
  map: '"prices"',
  cycle: '"day"',
  duration: '"PT1H"',
  text: "label",
  boolean: "x > 0.5",
};

export function exampleCall({ name, parameters, repeats }: FormulaFunction): string {
  const given = parameters.map(
    (parameter) =>
      ARGUMENTS[`${name} ${parameter.name}`] ?? ARGUMENTS[parameter.name] ?? ARGUMENTS[parameter.type] ?? "x",
  );
  return `${name}(${(repeats ? [...given, ...given] : given).join(", ")})`;
}
