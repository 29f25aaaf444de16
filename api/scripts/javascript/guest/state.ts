// A script's state as text. It comes back exactly as it was, so where the checkpoints fall changes no result.
import { Misuse } from "./lockdown.ts";

/** What JSON lacks, and an object that was met before, are tagged lists. */
type Packed = string | number | boolean | null | [tag: string, content?: unknown];

export function stateToText(state: unknown): string {
  const seen = new Map<object, number>();
  function pack(value: unknown, path: string): Packed {
    if (value === undefined) return ["undefined"];
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (Object.is(value, -0)) return ["number", "-0"];
    if (typeof value === "number") return Number.isFinite(value) ? value : ["number", String(value)];
    const isList = Array.isArray(value) && Object.keys(value).length === value.length;
    if (!isList && Object.getPrototypeOf(value) !== Object.prototype) {
      throw new Misuse(
        `\`${path}\` is not JSON; keep only numbers, text, booleans, null, lists and plain objects in \`state\``,
      );
    }
    if (seen.has(value)) return ["same", seen.get(value)];
    seen.set(value, seen.size);
    if (isList) return ["list", value.map((item, i) => pack(item, `${path}[${i}]`))];
    return ["object", Object.entries(value).map(([key, item]) => [key, pack(item, `${path}.${key}`)])];
  }
  return JSON.stringify(pack(state, "state"));
}

export function stateFromText(text: string): unknown {
  const seen: object[] = [];
  function unpack(packed: Packed): unknown {
    if (!Array.isArray(packed)) return packed;
    const [tag, content] = packed;
    if (tag === "undefined") return undefined;
    if (tag === "number") return Number(content);
    if (tag === "same") return seen[content as number];
    const made = tag === "list" ? [] : {};
    seen.push(made);
    for (const [key, item] of tag === "list" ? (content as Packed[]).entries() : (content as [string, Packed][])) {
      Object.defineProperty(made, key, { value: unpack(item), writable: true, enumerable: true, configurable: true });
    }
    return made;
  }
  return unpack(JSON.parse(text));
}
