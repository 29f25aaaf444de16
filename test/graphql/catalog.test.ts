import { afterAll, expect, test } from "vitest";
import { freshServer } from "../support/server.ts";

const server = await freshServer();
afterAll(server.stop);
await server.ddl(`
  CREATE CYCLE 'billing' EVERY 1 MONTH ANCHOR '2001-01-15T06:00' TIMEZONE_ID 'Europe/Paris';
  CREATE TIME FILTER 'night' DAYS (MON, SUN) HOURS '22:00' TO '06:00' EXCEPT DATES ('2025-12-25');
  CREATE TABLE meter (bins FLOAT[], gain DOUBLE POINT MIN 0 MAX 2, register LONG COUNTER WRAPS 100000)`);

test("cycles, filters and column options are shown as they were declared", async () => {
  const { cycles, timeFilters, template } = await server.call(`{
    cycles { name count unit anchor zone builtIn }
    timeFilters { name weekdays hoursFrom hoursTo months exceptDates zone }
    template(name: "meter") { autoCreate columns { type kind min max counter wraps } }
  }`);
  expect(cycles.filter(({ builtIn }) => !builtIn)).toMatchObject([
    { name: "billing", count: 1, unit: "MONTH", anchor: "2001-01-15T06:00:00", zone: "Europe/Paris" },
  ]);
  expect(timeFilters).toMatchObject([
    { weekdays: [1, 7], hoursFrom: "22:00:00", hoursTo: "06:00:00", months: null, exceptDates: ["2025-12-25"] },
  ]);
  expect(template).toMatchObject({
    autoCreate: true,
    columns: [
      { type: "FLOAT_ARRAY", counter: false },
      { kind: "POINT", min: 0, max: 2 },
      { counter: true, wraps: 100000 },
    ],
  });
});

test("components are filed, copied and listed by folder", async () => {
  await server.write("meter/a/bins", [0], [[1]]);
  await server.call(`mutation {
    componentsUpdate(template: "meter", updates: [{ id: "a", name: "Boiler" }, { id: "a", folder: "/north" }]) { count }
    componentCopy(template: "meter", id: "a", newId: "b", folder: "/") { count }
    folderCopy(folder: "/", newFolder: "/trial", idSuffix: "2", withSamples: true) { count }
  }`);
  expect(
    await server.call(`{
      components(folder: "/trial") { nodes { id name folder } }
      component(template: "meter", id: "b") { folder }
      stream(ref: { template: "meter", component: "a2", stream: "bins" }) { types { from to type } samples { values } }
    }`),
  ).toEqual({
    components: {
      nodes: [
        { id: "a2", name: "Boiler", folder: "/trial/north" },
        { id: "b2", name: "Boiler", folder: "/trial" },
      ],
    },
    component: { folder: "/" },
    stream: {
      types: [{ from: "1970-01-01T00:00:00Z", to: "1970-01-01T00:00:00.001Z", type: "FLOAT_ARRAY" }],
      samples: { values: [[1]] },
    },
  });
});
