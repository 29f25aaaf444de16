import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { FUNCTIONS, usageOf } from "../../api/language/formula/functions.ts";

const PAGE = fileURLToPath(new URL("../../docs/formulas.md", import.meta.url));

function tableOf(family) {
  const rows = FUNCTIONS.filter((declared) => declared.family === family).map((declared) => {
    const takes = declared.parameters.map(({ type }) => type).join(", ");
    return `| \`${usageOf(declared)}\` | ${takes} | ${declared.returns} | ${declared.summary} |\n`;
  });
  return `\n### ${family}\n\n| Function | Takes | Gives | Meaning |\n| --- | --- | --- | --- |\n${rows.join("")}`;
}

test("the manual lists the functions as they are declared", async () => {
  const [prose] = readFileSync(PAGE, "utf8").match(/^.*<!-- Generated .*? -->\n/s);
  const families = [...new Set(FUNCTIONS.map(({ family }) => family))];
  await expect(prose + families.map(tableOf).join("")).toMatchFileSnapshot(PAGE);
});
