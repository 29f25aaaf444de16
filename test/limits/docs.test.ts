import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as limits from "../../api/limits.ts";

const grouped = (count: number) => count.toLocaleString("en-US");

function spelled(name: string, value): string {
  if (typeof value === "object") {
    return Object.entries(value)
      .map(([kind, each]) => `${kind} ${spelled(name, each)}`)
      .join(", ");
  }
  if (name.endsWith("_TIME")) return new Date(value).toISOString();
  if (!name.includes("_BYTES")) return grouped(value);
  return value < 2 ** 20 ? `${grouped(value / 2 ** 10)} KiB` : `${grouped(value / 2 ** 20)} MiB`;
}

test("docs/limits.md has a row with the value of each limit, and no other", () => {
  const page = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8");
  const rows = [...page.matchAll(/^\| `(\w+)` \| (.*?) \|/gm)].map(([, name, value]) => `${name}: ${value}`);
  const defined = Object.entries(limits).map(([name, value]) => `${name}: ${spelled(name, value)}`);
  expect(rows.sort()).toEqual(defined.sort());
});
