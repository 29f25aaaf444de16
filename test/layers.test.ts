// Imports run one way: see docs/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

const ABOVE_ENGINE = ["api/cli", "api/server", "api/graphql"];
const IMPURE = [...ABOVE_ENGINE, "api/engine", "db", "core-wasm"];

const FORBIDDEN = {
  "api/server": ["api/cli", "core-wasm"],
  "api/graphql": ["api/cli", "api/server", "db", "core-wasm"],
  "api/engine": ABOVE_ENGINE,
  "api/keys": [...ABOVE_ENGINE, "api/engine", "core-wasm"],
  "api/scripts": IMPURE,
  "api/language": IMPURE,
  "api/time": [...IMPURE, "api/language"],
  db: ["api", "core-wasm"],
  "core-wasm": ["api", "db"],
};

function importsIn(folder: string) {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => join(folder, name))
    .flatMap((file) =>
      [...readFileSync(join(ROOT, file), "utf8").matchAll(/(?:from |import |import\()"(\.[^"]+)"/g)].map(
        ([, path]) => ({
          file,
          imports: join(file, "..", path),
        }),
      ),
    );
}

test.each(Object.entries(FORBIDDEN))("%s imports nothing from %j", (folder, forbidden) => {
  const all = importsIn(folder);
  expect(all).not.toEqual([]);
  expect(all.filter(({ imports }) => forbidden.some((other) => imports.startsWith(join(other, "/"))))).toEqual([]);
});
