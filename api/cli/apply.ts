import { text } from "node:stream/consumers";
import { Refusal } from "../errors.ts";
import { connect } from "./client.ts";
import { applyDdl } from "./operations.ts";
import { counted, readText } from "./text.ts";

export async function applyFile(file: string, options: { url: string }): Promise<void> {
  const statements = await applyDdl(connect(options.url), await text(readText(file))).catch((error) => {
    const hasPlace = error instanceof Refusal && error.details.line !== undefined;
    if (!hasPlace) throw error;
    throw new Refusal(error.code, `${file}, ${error.message}`);
  });
  console.log(`Applied ${counted(statements, "statement")}.`);
}
