// Checks each folder's operations.graphql against schema.graphql, and writes typed documents beside it.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { codegen } from "@graphql-codegen/core";
import * as documents from "@graphql-codegen/typed-document-node";
import * as types from "@graphql-codegen/typescript-operations";
import { parse } from "graphql";

const STUDIO = new URL("../", import.meta.url);

const SCALARS = {
  Instant: { input: "string | number", output: "string" },
  Ids: "string[]",
  Times: { input: "(string | number)[]", output: "number[]" },
  Values: "unknown[]",
  JSON: "unknown",
};

export async function generateOperations(): Promise<void> {
  const schema = parse(readFileSync(new URL("../schema.graphql", STUDIO), "utf8"));
  const sources = readdirSync(STUDIO).map((folder) => new URL(`${folder}/operations.graphql`, STUDIO));
  for (const source of sources.filter(existsSync)) {
    const code = await codegen({
      filename: "operations.generated.ts",
      schema,
      documents: [{ location: source.pathname, document: parse(readFileSync(source, "utf8")) }],
      config: { scalars: SCALARS, strictScalars: true, useTypeImports: true },
      plugins: [{ types: {} }, { documents: {} }],
      pluginMap: { types, documents },
    });
    writeFileSync(new URL("operations.generated.ts", source), code);
  }
}
