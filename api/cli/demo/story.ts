import { type Client, connect } from "../../client/client.ts";
import { applyDdl, readPages, settle, writeRequest } from "../../client/operations.ts";
import { counted } from "../text.ts";
import {
  countCustomers,
  customerId,
  DEFINITIONS,
  HOURS,
  linkSeries,
  meterId,
  meterSeries,
  rateSeries,
} from "./fleet.ts";

const METERS_PER_WRITE = 100;
const MOVED_AT = Date.UTC(2025, 8, 15);
const SHOWN_CUSTOMERS = [customerId(0), customerId(1)];

/** Amounts by the start of their month. */
type Bills = Map<number, number>;

const indexes = (from: number, to: number) => Array.from({ length: to - from }, (_, index) => from + index);
const formatMonth = new Intl.DateTimeFormat("en-US", { month: "short", year: "numeric", timeZone: "UTC" }).format;
const formatDay = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" }).format;

async function timed(work: () => Promise<unknown>): Promise<string> {
  const start = performance.now();
  await work();
  return `${Math.round(performance.now() - start).toLocaleString("en-US")} ms`;
}

async function loadFleet(client: Client, meters: number): Promise<void> {
  await applyDdl(client, DEFINITIONS);
  await client.post(writeRequest(indexes(0, countCustomers(meters)).map(rateSeries)));
  for (let from = 0; from < meters; from += METERS_PER_WRITE) {
    const batch = indexes(from, Math.min(meters, from + METERS_PER_WRITE));
    await client.post(writeRequest(batch.flatMap((meter) => meterSeries(meter, meters))));
  }
  await settle(client);
}

async function readBills(client: Client, component: string): Promise<Bills> {
  const bills: Bills = new Map();
  for await (const { times, values } of readPages(client, { template: "customer", component, stream: "bill" })) {
    for (const [index, time] of times.entries()) bills.set(time, Number(values[index]));
  }
  return bills;
}

function printBills(bills: Bills[], before = bills): void {
  const row = (label: string, cells: string[]) => console.log(`  ${label.padEnd(8)}${cells.join("")}`.trimEnd());
  const cell = (amount: string, change = "") => `${amount.padStart(12)} ${change.padEnd(10)}`;
  row(
    "",
    SHOWN_CUSTOMERS.map((id) => cell(id)),
  );
  for (const month of [...new Set(bills.flatMap((each) => [...each.keys()]))].sort((a, b) => a - b)) {
    const cells = bills.map((each, index) => {
      const amount = each.get(month);
      const change = (amount ?? 0) - (before[index]?.get(month) ?? 0);
      return cell(amount?.toFixed(2) ?? "-", change ? `(${change > 0 ? "+" : ""}${change.toFixed(2)})` : "");
    });
    row(formatMonth(month), cells);
  }
}

/** Bills a fleet, backdates a move, and shows the repair: all through the API, as any client could. */
export async function tellStory(url: string, meters: number): Promise<void> {
  const client = connect(url);
  const readShown = () => Promise.all(SHOWN_CUSTOMERS.map((id) => readBills(client, id)));
  console.log(
    `A meter's cost uses the rate of whoever has it that hour. A bill adds up those costs.\n${DEFINITIONS}\n`,
  );
  const loading = await timed(() => loadFleet(client, meters));
  const fleet = `${counted(meters, "meter")} and ${counted(countCustomers(meters), "customer")}`;
  console.log(`Wrote and billed ${counted(meters * HOURS, "hourly reading")} of ${fleet} in ${loading}.\n`);
  const before = await readShown();
  printBills(before);

  const move = `meter ${meterId(0)} moved from ${SHOWN_CUSTOMERS.join(" to ")} on ${formatDay(MOVED_AT)}`;
  console.log(`\nMonths late, somebody records that ${move}. That is one write.\n`);
  const repair = await timed(async () => {
    await client.post(writeRequest([linkSeries(0, 1, MOVED_AT)]));
    await settle(client);
  });
  printBills(await readShown(), before);
  console.log(`\nBoth customers' bills were repaired in ${repair}, with nobody asking for a recalculation.`);
}
