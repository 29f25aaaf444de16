import { Refusal } from "../../errors.ts";
import { writeStamp } from "../../time/stamps.ts";
import { UTC } from "../../time/zones.ts";
import { type Client, connect, Failure } from "../client.ts";
import { describeTemplate } from "../operations.ts";
import { counted } from "../text.ts";
import { createTimeReader, type EpochUnit } from "../times.ts";
import { gridsOf } from "./grids.ts";
import { destinationsOf } from "./layout.ts";
import { type ScanPlan, scanFile, type Tally } from "./scan.ts";
import { openSpool, type Spool } from "./spool.ts";

export interface ImportOptions {
  url: string;
  template: string;
  component?: string;
  componentColumn?: string;
  timeColumn: string;
  stream: string[];
  zone?: string;
  epoch?: EpochUnit;
}

function componentOf({ component, componentColumn }: ImportOptions): ScanPlan["component"] {
  if (component) return { id: component };
  if (componentColumn) return { heading: componentColumn };
  throw new Refusal("BAD_VALUE", "Say whose samples these are, with --component ID or --component-column NAME.");
}

/** One at a time and in the file's order, so that the last of two samples at one time wins. */
async function send(client: Client, spool: Spool, total: number): Promise<void> {
  let written = 0;
  for await (const { body, samples } of spool.requests()) {
    await client.post(body).catch((error: Error) => {
      const progress = `${written.toLocaleString("en-US")} of ${counted(total, "sample")} are known to be written`;
      throw new Failure(`${error.message}\n${progress}. It is safe to run the import again.`);
    });
    written += samples;
  }
}

function summarize(tally: Tally, zoneUsed: string | null): string {
  const span = tally.samples > 0 ? `, from ${writeStamp(tally.first)} to ${writeStamp(tally.last)}` : "";
  return [
    `Read ${counted(tally.rows, "row")} and wrote ${counted(tally.samples, "sample")}${span}.`,
    tally.skipped > 0 && `Skipped ${counted(tally.skipped, "cell")} with no value.`,
    tally.repeats > 0 &&
      `At least ${counted(tally.repeats, "sample")} repeated an earlier one's time; the last was kept.`,
    zoneUsed && `Times without an offset were read in ${zoneUsed}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export async function importFile(file: string, options: ImportOptions): Promise<void> {
  const component = componentOf(options);
  const client = connect(options.url);
  const template = await describeTemplate(client, options.template);
  const zone = options.zone ?? template.zone ?? UTC;
  const times = createTimeReader(zone, options.epoch);
  const plan: ScanPlan = {
    template: template.name,
    component,
    timeHeading: options.timeColumn,
    times,
    destinations: destinationsOf(template, options.stream, times),
    gridOf: await gridsOf(client, template),
  };
  const spool = openSpool();
  try {
    const tally = await scanFile(file, plan, spool).catch((error) => {
      throw error instanceof Refusal ? new Refusal(error.code, `${error.message} Nothing was written.`) : error;
    });
    await send(client, spool, tally.samples);
    const zoneOrigin = options.zone ? "" : " (choose another with --zone)";
    console.log(summarize(tally, plan.times.usedZone ? zone + zoneOrigin : null));
  } finally {
    spool.close();
  }
}
