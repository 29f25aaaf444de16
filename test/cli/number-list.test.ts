import { expect, test } from "vitest";
import { numberListOf } from "../../api/cli/import/number-list.ts";
import { listOf, seeded } from "../support/random.ts";

test("a column of numbers is read back as from JSON.stringify", () => {
  const random = seeded(1);
  const EDGES = [NaN, 0, -0, 1e-9, 1e-10, 2 ** 31 - 1, 2 ** 31, 0.1 + 0.2, -1.2345678901234567e-6, -Number.MAX_VALUE];
  const any = () =>
    random(9) ? (random(2) ? 1 : -1) * (random(10 ** random(11)) / 10 ** random(12)) : EDGES[random(10)];
  for (const numbers of [[], ...EDGES.map((edge) => [edge, edge]), listOf(50_000, any)]) {
    expect(JSON.parse(numberListOf(Float64Array.from(numbers)).toString())).toEqual(
      JSON.parse(JSON.stringify(numbers)),
    );
  }
});
