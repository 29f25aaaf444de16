// The JSON functions.
import { readJsonPath } from "../../../language/formula/patterns.ts";
import type { JsonValue } from "../../storage/reference-buckets.ts";
import { converted, FAULT, jsonText, parseJson, perDistinct, type Value } from "./cells.ts";
import type { HostStep } from "./host-step.ts";

type Found = JsonValue | undefined;

function child(parent: Found, step: string | number): Found {
  if (Array.isArray(parent)) return typeof step === "number" ? parent[step] : undefined;
  if (typeof parent !== "object" || parent === null || typeof step === "number") return undefined;
  return Object.hasOwn(parent, step) ? parent[step] : undefined;
}

/** Text that is not JSON, or not a path, is a fault. */
function atPath(read: (found: Found) => Value): HostStep {
  return perDistinct((text: string, pathText: string = "$") => {
    const path = readJsonPath(pathText);
    const root = parseJson(text);
    return typeof path === "string" || root === undefined ? FAULT : read(path.reduce<Found>(child, root));
  });
}

export const JSON_STEPS = {
  isJSON: perDistinct((text: string) => parseJson(text) !== undefined),
  JSON_Value: (operands, rows, call) =>
    atPath((found = null) => (typeof found === "object" ? null : converted(found, call.type)))(operands, rows, call),
  JSON_Query: atPath((found) => (typeof found === "object" && found !== null ? jsonText(found) : null)),
  JSON_Exists: atPath((found) => found !== undefined),
} satisfies Record<string, HostStep>;
