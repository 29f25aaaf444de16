// The part of the table of functions that works on text, times, JSON and reference maps.

import type { Declaration, Parameter } from "./declaration.ts";
import type { HostOp } from "./formula.ts";
import { readJsonPath, readRegex, readTimePattern } from "./patterns.ts";

const number = (name: string): Parameter => ({ name, type: "number" });
const text = (name = "text"): Parameter => ({ name, type: "text" });
const optional = (parameter: Parameter): Parameter => ({ ...parameter, optional: true });

const pattern = (name: string, read: (written: string) => object | string): Parameter => ({
  ...text(name),
  flawIn: (written) => {
    const meaning = read(written);
    return typeof meaning === "string" ? meaning : null;
  },
});

/** A function computed by the host step of the same name. */
function hosted(name: HostOp, parameters: Parameter[], returns: Declaration["returns"], summary: string): Declaration {
  return { name, parameters, returns, op: name, summary };
}

const replacing = [text(), pattern("regex", readRegex), text("replacement")];
const convertible: Parameter = { ...text("x"), also: ["number", "boolean"] };

export const TEXT: Declaration[] = [
  hosted("len", [text()], "number", "The number of characters."),
  hosted(
    "substr",
    [text(), number("start"), optional(number("count"))],
    "text",
    "`count` characters from position `start` on, or all the rest.",
  ),
  hosted("left", [text(), number("count")], "text", "The first `count` characters."),
  hosted("right", [text(), number("count")], "text", "The last `count` characters."),
  hosted("mid", [text(), number("start"), number("count")], "text", "The same as `substr`."),
  hosted("lower", [text()], "text", "The text in lower case."),
  hosted("upper", [text()], "text", "The text in upper case."),
  hosted("trim", [text()], "text", "The text without white space at its ends."),
  hosted("contains", [text(), text("part")], "boolean", "Whether `part` occurs in the text, in the same case."),
  hosted("toNumber", [convertible], "number", "The decimal number that text spells, else a fault. `true` is 1."),
  hosted("toText", [convertible], "text", "A number in the fewest digits that read back the same; `true` or `false`."),
  hosted("replaceAll", replacing, "text", "The text with every match replaced."),
  hosted("replaceFirst", replacing, "text", "The text with its first match replaced."),
];

const time = number("time");

export const TIME: Declaration[] = [
  hosted("year", [time], "number", "The year."),
  hosted("month", [time], "number", "The month, from 1 to 12."),
  hosted("day", [time], "number", "The day of the month, from 1."),
  hosted("hour", [time], "number", "The hour, from 0 to 23."),
  hosted("minute", [time], "number", "The minute, from 0 to 59."),
  hosted("weekday", [time], "number", "1 for Monday, up to 7 for Sunday."),
  hosted("days", [number("from"), number("to")], "number", "Calendar days from one date to the other, with a sign."),
  hosted(
    "dtFormatter",
    [time, pattern("pattern", readTimePattern), optional(text("zone"))],
    "text",
    "The time as text, in an IANA zone or else the component's.",
  ),
  hosted(
    "inFilter",
    [{ ...text("filter"), literal: "filter" }],
    "boolean",
    "Whether `SAMPLE_TIME` passes a time filter.",
  ),
];

const json = text("json");
const path = pattern("path", readJsonPath);

export const JSON_FUNCTIONS: Declaration[] = [
  hosted("isJSON", [text()], "boolean", "Whether the text is JSON of any kind."),
  hosted("JSON_Value", [json, path], "inferred", "The text, number or boolean at the path, else null."),
  hosted("JSON_Query", [json, optional(path)], "text", "The object or array at the path, as JSON, else null."),
  hosted("JSON_Exists", [json, path], "boolean", "Whether the path leads to anything, even JSON's `null`."),
];

export const REFERENCE_DATA: Declaration[] = [
  hosted(
    "lookup",
    [{ ...text("map"), literal: "map" }, { ...text("key"), also: ["number"] }, optional(time)],
    "inferred",
    "The key's value in the latest load not after `time`, or the row's own time. Null if that load lacks the key.",
  ),
];
