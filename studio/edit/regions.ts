// Splits DDL, finished or not, by the language of each part. Whether it is right is for the server to say.

export interface Region {
  kind: "ddl" | "comment" | "text" | "formula" | "cycle" | "filter" | "js" | "python";
  /** Without its quotes or dollar signs. */
  from: number;
  to: number;
}

export const NAME = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_]*`;

const ISLANDS = /--.*|'((?:[^']|'')*)'?|\$\$([\s\S]*?)(?:\$\$|$)/g;

/** What quoted text is, by the word before it. */
const QUOTED: Record<string, Region["kind"]> = {
  AS: "formula",
  BASE_CYCLE: "cycle",
  CYCLE: "cycle",
  PAGE: "cycle",
  SCHEDULE: "cycle",
  FILTER: "filter",
  TIME_FILTER: "filter",
};

export function regionsOf(sql: string): Region[] {
  const regions: Region[] = [];
  let language: "js" | "python" = "js";
  let word = "";
  let end = 0;
  for (const { 0: whole, 1: quoted, 2: code, index } of sql.matchAll(ISLANDS)) {
    regions.push({ kind: "ddl", from: end, to: index });
    for (const next of sql
      .slice(end, index)
      .toUpperCase()
      .match(/\w+|\S/g) ?? []) {
      if (word === "LANGUAGE") language = next === "PYTHON" ? "python" : "js";
      word = next;
    }
    end = index + whole.length;
    if (quoted !== undefined)
      regions.push({ kind: QUOTED[word] ?? "text", from: index + 1, to: index + 1 + quoted.length });
    else if (code !== undefined) regions.push({ kind: language, from: index + 2, to: index + 2 + code.length });
    else regions.push({ kind: "comment", from: index, to: end });
  }
  return [...regions, { kind: "ddl", from: end, to: sql.length }];
}
