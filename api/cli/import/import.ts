import { type Client, connect, Failure, patient } from "../../client/client.ts";
import { describeTemplate } from "../../client/operations.ts";
import type { Overwritten } from "../../engine/model/nouns.ts";
import { Refusal } from "../../errors.ts";
import { MAX_PAGE_SIZE } from "../../limits.ts";
import { counted } from "../text.ts";
import { asCsv, isJsonLines } from "./json-lines.ts";
import { headingsAskedFor, keysOf } from "./layout.ts";
import type { ImportOptions } from "./options.ts";
import { type Plan, planImport } from "./plan.ts";
import { describePlan, describeTable, suggestDdl, summarize, withProgress } from "./report.ts";
import { scanFile } from "./scan.ts";
import { openSource, type Source } from "./source.ts";
import { openSpool, type Spool } from "./spool.ts";
import { findTable } from "./table.ts";

interface Answer {
  samplesWrite: { overwritten: number; warning: string };
}

/** One at a time and in the file's order, so that the last of two samples at one time wins. Gives the amounts lost. */
async function send(client: Client, spool: Spool, total: number, onProgress: (done: number) => void) {
  let written = 0;
  let overwritten: Overwritten | undefined;
  for await (const { body, samples } of spool.requests()) {
    const { samplesWrite: answer } = await client.post<Answer>(body).catch((error: Error) => {
      const progress = `${written.toLocaleString("en-US")} of ${counted(total, "sample")} are known to be written`;
      throw new Failure(`${error.message}\n${progress}. It is safe to run the import again.`);
    });
    if (answer.overwritten > 0) {
      overwritten ??= { count: 0, warning: answer.warning };
      overwritten.count += answer.overwritten;
    }
    written += samples;
    onProgress(written);
  }
  return overwritten;
}

async function createTargets(client: Client, targets: Plan["targets"]): Promise<void> {
  const query =
    "mutation ($template: String!, $ids: [String!]!) { componentsCreate(template: $template, ids: $ids) { count } }";
  for (const [template, [...ids]] of targets) {
    for (let from = 0; from < ids.length; from += MAX_PAGE_SIZE) {
      await client.call(query, { template, ids: ids.slice(from, from + MAX_PAGE_SIZE) });
    }
  }
}

async function importSource(file: Source, options: ImportOptions): Promise<void> {
  const client = patient(connect(options.url));
  const template = await describeTemplate(client, options.template).catch((error) => {
    if (options.dryRun && error instanceof Refusal && error.code === "NOT_FOUND") return null;
    throw error;
  });
  const source = (await isJsonLines(file)) ? await asCsv(file, template, options) : file;
  const table = await findTable(source, headingsAskedFor(options));
  const keys = keysOf(table, options);
  if (options.dryRun) console.log(describeTable(table, keys));
  if (!template) return console.log(suggestDdl(table, keys, options));
  const plan = await planImport(client, template, { source, table, keys }, options);
  if (options.dryRun) console.log(describePlan(plan));
  const spool = openSpool();
  try {
    const tally = await withProgress("Reading", source.bytes, (onProgress) =>
      scanFile(source.name, source.text(onProgress), plan, options.dryRun ? { add() {} } : spool),
    ).catch((error) => {
      throw error instanceof Refusal ? new Refusal(error.code, `${error.message} Nothing was written.`) : error;
    });
    if (options.dryRun) return console.log(summarize(tally, plan, options));
    await createTargets(client, plan.targets);
    const overwritten = await withProgress("Writing", tally.samples, (onProgress) =>
      send(client, spool, tally.samples, onProgress),
    );
    console.log(summarize(tally, plan, options, overwritten));
  } finally {
    spool.close();
  }
}

export async function importFile(file: string, options: ImportOptions): Promise<void> {
  const source = await openSource(file, options.encoding);
  await importSource(source, options).finally(source.close);
}
