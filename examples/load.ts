import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type { Client } from "../api/client/client.ts";
import { applyDdl, settle, writeRequest } from "../api/client/operations.ts";
import type { Example } from "./example.ts";

/** Each has its definitions in NAME.sql and its data in NAME.ts. No two share a table, so one server takes them all. */
const GENERATORS = {
  "energy-billing": () => import("./energy-billing.ts"),
  "cold-rooms": () => import("./cold-rooms.ts"),
  "customer-total": () => import("./customer-total.ts"),
  "portfolio-risk": () => import("./portfolio-risk.ts"),
  "fleet-efficiency": () => import("./fleet-efficiency.ts"),
  "zone-temperatures": () => import("./zone-temperatures.ts"),
  payroll: () => import("./payroll.ts"),
  "time-of-use": () => import("./time-of-use.ts"),
};

export type ExampleName = keyof typeof GENERATORS;

export const EXAMPLE_NAMES = Object.keys(GENERATORS);

const SET_UP_COMPONENT = `mutation ($template: String!, $id: String!, $update: ComponentUpdate!) {
  componentsCreate(template: $template, ids: [$id]) { count }
  componentsUpdate(template: $template, updates: [$update]) { count }
}`;

/** Applies an example's definitions, writes its data, and waits until all is derived. */
export async function loadExample(client: Client, name: ExampleName): Promise<Example> {
  const { example } = await GENERATORS[name]();
  await applyDdl(client, await readFile(createRequire(import.meta.url).resolve(`#examples/${name}.sql`), "utf8"));
  for (const { template, ...update } of example.components ?? []) {
    await client.call(SET_UP_COMPONENT, { template, id: update.id, update });
  }
  await client.post(writeRequest(example.series));
  await settle(client);
  return example;
}
