import { expect, test } from "vitest";
import { headrace } from "../support/command.ts";
import { listOf } from "../support/random.ts";
import { cappedServer, over } from "./capped.ts";

// A failed stream is logged as an error.
const server = await cappedServer({ LOG_LEVEL: "fatal" }, 256);

const JUNE = Date.UTC(2025, 5);

test("MAX_PATH_HEAP_PERCENT fails the stream whose link has moved too often, and no other", async () => {
  await server.ddl("CREATE TABLE zone (rate DOUBLE); CREATE TABLE car (place STRING REFERENCES zone OPTIONAL)");
  for (let part = 0; part < 5; part++) {
    const times = listOf(50_000, (i) => JUNE + 50_000 * part + i);
    await server.write(
      "car/busy/place",
      times,
      times.map((time) => `z${time % 2}`),
    );
  }
  await server.write("car/calm/place", [JUNE], ["z0"]);
  await server.ddl("ALTER TABLE car ADD COLUMN rate DOUBLE DERIVED DEPENDS ON (rate VIA place.zone.rate)");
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
  expect(stdout).toEqual(over("MAX_PATH_HEAP_PERCENT").message);
});
