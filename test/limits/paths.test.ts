import { expect, test } from "vitest";
import { headrace } from "../support/command.ts";
import { listOf } from "../support/random.ts";
import { cappedServer, over } from "./capped.ts";

// A failed stream is logged as an error.
const server = await cappedServer({ LOG_LEVEL: "fatal" }, 256);

const JUNE = Date.UTC(2025, 5);

async function moveOften(link: string, targetAt: (time: number) => string) {
  for (let part = 0; part < 5; part++) {
    const times = listOf(50_000, (i) => JUNE + 50_000 * part + i);
    await server.write(link, times, times.map(targetAt));
  }
}

test("MAX_PATH_HEAP_PERCENT fails the stream whose link has moved too often, and no other", async () => {
  await server.ddl(
    "CREATE TABLE zone (rate DOUBLE); CREATE TABLE car (place STRING REFERENCES zone OPTIONAL, km DOUBLE)",
  );
  await moveOften("car/busy/place", (time) => `z${time % 2}`);
  await server.write("car/busy/km", [JUNE], [1]);
  await server.write("car/calm/place", [JUNE], ["z0"]);
  await server.ddl("ALTER TABLE car ADD COLUMN rate DOUBLE DERIVED DEPENDS ON (rate VIA place.zone.rate)");
  // Until the zones exist this has a notice, which it keeps when it fails.
  await server.ddl(
    "ALTER TABLE car ADD COLUMN toll DOUBLE DERIVED AS 'x * r' DEPENDS ON (x FROM km, r VIA place.zone.rate)",
  );
  await server.settle();
  const series = ["z0", "z1"].map((component) => ({
    ref: { template: "zone", component, stream: "rate" },
    times: [JUNE],
    values: [3],
  }));
  await server.call("mutation ($series: [SeriesInput!]!) { samplesWrite(series: $series) { count } }", { series });
  await server.settle();
  expect(await server.read("car/calm/rate")).toEqual([[JUNE, 3]]);
  const { stdout } = await headrace(["status", "--url", server.url]);
  expect(stdout).toContain("car/busy/rate");
  expect(stdout).toMatch(/UNKNOWN_TARGET.*\n.*car\/busy\/toll/);
  expect(stdout).toEqual(over("MAX_PATH_HEAP_PERCENT").message);
});

test("a link that has moved that often hides no notice", async () => {
  await server.ddl(
    "CREATE TABLE depot (rate DOUBLE); CREATE TABLE van (at STRING REFERENCES depot, km DOUBLE ROLLUP SUM)",
  );
  for (const depot of listOf(10, (i) => `d${i}`)) await server.write(`depot/${depot}/rate`, [JUNE], [1]);
  await server.write("van/v/km", [JUNE - 5, JUNE - 4], [7, 8]);
  await moveOften("van/v/at", (time) => `d${time % 10}`);
  await server.ddl(`ALTER TABLE depot ADD COLUMN km DOUBLE INTERVAL BASE_CYCLE 'day'
    DERIVED DEPENDS ON (x VIA van(at).km FAN SUM)`);
  await server.settle();
  const { notices } = await server.call('{ notices(template: "van") { nodes { cause count } } }');
  expect(notices.nodes).toEqual([{ cause: "LEFT_OUT_NO_LINK", count: 2 }]);
});
