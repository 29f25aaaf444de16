import { expect, test } from "vitest";
import { componentsWithIds } from "../../api/engine/graph/directory.ts";
import { findLoops, readingNoOthers } from "../../api/engine/graph/loops.ts";
import { READING } from "../../db/connection/openings.ts";
import { series } from "../support/engine.ts";
import { listOf } from "../support/random.ts";
import { filled, rowsReadBy } from "./scene.ts";

/** Each link is a child, a parent and when it begins. */
async function forest(links: [string, string | null, number?][]) {
  const transact = await filled(
    "CREATE TABLE node (parent STRING REFERENCES node OPTIONAL, own DOUBLE)",
    async (engine) => {
      await engine.createComponents(
        "node",
        links.flatMap(([child, parent]) => [child, parent ?? child]),
      );
      await engine.writeSamples(links.map(([child, parent, at = 0]) => series(`node/${child}/parent`, [at], [parent])));
    },
    `ALTER TABLE node ADD COLUMN total DOUBLE DERIVED AS 'x + b' DEPENDS ON (x FROM own, b VIA node(parent).total FAN SUM FILL_FORWARD);
     ALTER TABLE node ADD COLUMN handed DOUBLE DERIVED AS 'x + a' DEPENDS ON (x FROM own, a VIA parent.node.handed)`,
  );
  return (name: string, ids: string[], work) =>
    transact(READING, async (context) => {
      const template = context.catalog.templates.get("node");
      const { keys } = await componentsWithIds(context, template, ids);
      return work(context, template.columns.get(name), keys.toSorted(), (key) => ids[keys.indexOf(key)]);
    });
}

test("of stale components, those go first that read none of the others", async () => {
  const ask = await forest([
    ["leaf", "branch"],
    ["twig", "branch"],
    ["branch", "root"],
    ["a", "b"],
    ["b", "a"],
    ["hanger", "a"],
    ["early", "late"],
    ["early", null, 5],
    ["late", "early", 9],
  ]);
  const first = (name: string, ids: string[]) =>
    ask(name, ids, async ({ tx }, column, keys, idOf) => Array.from(await readingNoOthers(tx, column, keys), idOf));
  expect(await first("total", ["leaf", "twig", "branch", "root"])).toEqual(["leaf", "twig"]);
  expect(await first("handed", ["leaf", "twig", "branch", "root"])).toEqual(["root"]);
  expect(await first("total", ["branch", "a"])).toEqual(["branch", "a"]);
  expect(await first("handed", ["a", "b", "hanger"])).toEqual(["a", "b"]);
  // Their links never hold at the same time.
  expect(await first("total", ["early", "late"])).toEqual(["early"]);
});

test("a chain is searched for loops once, and not again for each of its steps", async () => {
  const ids = listOf(60, (i) => `n${i}`);
  const ask = await forest(ids.slice(1).map((parent, i) => [ids[i], parent]));
  await ask("total", ids, async (context, column, keys) => {
    const counts = rowsReadBy(context);
    expect((await findLoops(context.tx, column, [keys[0]])).cyclic.size).toBe(0);
    expect(counts.length).toBeLessThanOrEqual(ids.length);
    // A hop is named each time that it is followed.
    const { link } = column.derivation.variables[1].path[0];
    const { references } = link;
    let named = 0;
    Object.defineProperty(link, "references", { get: () => ++named && references });
    for (const key of keys) expect((await findLoops(context.tx, column, [key])).cyclic.size).toBe(0);
    expect(named).toBeLessThan(3 * ids.length);
  });
});
