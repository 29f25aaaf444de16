// Imports run one way: see docs/architecture.md. Those of types count too.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

const ABOVE_ENGINE = ["api/cli", "api/client", "api/server", "api/graphql"];
const IMPURE = [...ABOVE_ENGINE, "api/engine", "db", "core-wasm"];

const FORBIDDEN = {
  "api/client": ["api/cli", "api/server", "api/graphql", "db", "core-wasm"],
  "api/server": ["api/cli", "core-wasm"],
  "api/graphql": ["api/cli", "api/server", "db", "core-wasm"],
  "api/engine": ABOVE_ENGINE,
  "api/keys": [...ABOVE_ENGINE, "api/engine", "core-wasm"],
  "api/scripts": IMPURE,
  "api/language": IMPURE,
  "api/time": [...IMPURE, "api/language"],
  studio: ["api/cli", "api/server", "api/graphql", "api/engine", "db", "core-wasm"],
  db: ["api", "core-wasm"],
  "core-wasm": ["api", "db"],
};

/** Each imports only those after it. */
const ENGINE = [
  "engine.ts",
  "thread.ts",
  "api.ts",
  "operations",
  "diagnose",
  "query",
  "zones",
  "derive",
  "write",
  "invalidate",
  "batch",
  "evaluate",
  "graph",
  "storage",
  "updates",
  "model",
];

function importsIn(folder: string) {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => /\.tsx?$/.test(name))
    .map((name) => join(folder, name))
    .flatMap((file) =>
      [...readFileSync(join(ROOT, file), "utf8").matchAll(/(?:from |import |import\()"(\.[^"]+)"/g)].map(
        ([, path]) => ({ file, imports: join(file, "..", path) }),
      ),
    );
}

test.each(Object.entries(FORBIDDEN))("%s imports nothing from %j", (folder, forbidden) => {
  const all = importsIn(folder);
  expect(all).not.toEqual([]);
  expect(all.filter(({ imports }) => forbidden.some((other) => imports.startsWith(join(other, "/"))))).toEqual([]);
});

test("each folder of the engine imports only those below it", () => {
  expect(readdirSync(join(ROOT, "api/engine")).sort()).toEqual(ENGINE.toSorted());
  const height = (file: string) => ENGINE.indexOf(file.split("/")[2]);
  const inner = importsIn("api/engine").filter(({ imports }) => imports.startsWith("api/engine/"));
  expect(inner.filter(({ file, imports }) => height(imports) < height(file))).toEqual([]);
});

test("no files import each other in a circle", () => {
  const all = ["api", "db", "core-wasm"].flatMap(importsIn);
  const cleared = new Set<string>();
  function circleFrom(file: string, trail: string[]): string[] {
    if (trail.includes(file)) return [...trail.slice(trail.indexOf(file)), file];
    if (cleared.has(file)) return [];
    for (const { imports } of all.filter((each) => each.file === file)) {
      const circle = circleFrom(imports, [...trail, file]);
      if (circle.length > 0) return circle;
    }
    cleared.add(file);
    return [];
  }
  for (const { file } of all) expect(circleFrom(file, [])).toEqual([]);
});
