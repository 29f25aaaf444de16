import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { type Client, connect, Failure } from "../client/client.ts";
import { applyDdl } from "../client/operations.ts";
import { Refusal } from "../errors.ts";
import { counted, readText } from "./text.ts";

interface ApplyOptions {
  url: string;
  allowLoss?: boolean;
}

/** In words. Dropping what holds nothing is no loss. */
async function lossesOf(client: Client, sql: string): Promise<string[]> {
  const { ddlPlan } = await client.call<{ ddlPlan: { removals: { components: number; summary: string }[] } }>(
    "query ($sql: String!) { ddlPlan(sql: $sql) { removals { components summary } } }",
    { sql },
  );
  return ddlPlan.removals.filter(({ components }) => components > 0).map(({ summary }) => summary);
}

/** Ctrl+C and Ctrl+D are a no. */
function isConfirmed(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise<boolean>((resolve) => {
    terminal.once("close", () => resolve(false));
    terminal.question(question, (answer) => resolve(/^y(es)?$/i.test(answer.trim())));
  }).finally(() => terminal.close());
}

async function agreeToLosses(file: string, losses: string[], { allowLoss }: ApplyOptions): Promise<void> {
  console.error([`Applying ${file} loses:`, ...losses.map((loss) => `  - ${loss}`)].join("\n"));
  if (allowLoss) return;
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw new Failure("Nothing was applied. If this loss is meant, run the command again with --allow-loss.");
  }
  if (!(await isConfirmed("Apply it all the same? [y/N] "))) throw new Failure("Nothing was applied.");
}

export async function applyFile(file: string, options: ApplyOptions): Promise<void> {
  const client = connect(options.url);
  const sql = await text(readText(file));
  try {
    const losses = await lossesOf(client, sql);
    if (losses.length > 0) await agreeToLosses(file, losses, options);
    console.log(`Applied ${counted(await applyDdl(client, sql), "statement")}.`);
  } catch (error) {
    const hasPlace = error instanceof Refusal && error.details.line !== undefined;
    throw hasPlace ? new Refusal(error.code, `${file}, ${error.message}`) : error;
  }
}
