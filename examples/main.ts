import { Argument, Command } from "commander";
import { connect, Failure } from "../api/client/client.ts";
import { readPages } from "../api/client/operations.ts";
import { Refusal } from "../api/errors.ts";
import { DEFAULT_URL } from "../api/settings.ts";
import { writeStamp } from "../api/time/stamps.ts";
import { refOf } from "./example.ts";
import { EXAMPLE_NAMES, type ExampleName, loadExample } from "./load.ts";

const SAMPLES_SHOWN = 4;

async function run(name: ExampleName, { url }: { url: string }): Promise<void> {
  const client = connect(url);
  const output: string[] = [];
  for (const path of (await loadExample(client, name)).show) {
    const lines: string[] = [];
    for await (const { times, values } of readPages(client, refOf(path))) {
      for (const [i, time] of times.entries()) lines.push(`  ${writeStamp(time)}  ${values[i]}`);
    }
    const shown = lines.slice(0, SAMPLES_SHOWN);
    output.push(`${path} (${shown.length} of ${lines.length} samples)`, ...shown);
  }
  console.log(output.join("\n"));
}

const program = new Command("npm run example --")
  .description("Loads an example into a running server, and prints some of what it derives.")
  .addArgument(new Argument("<name>").choices(EXAMPLE_NAMES))
  .option("--url <url>", "the server", DEFAULT_URL)
  .showHelpAfterError()
  .action(run);

await program.parseAsync().catch((error) => {
  if (!(error instanceof Refusal || error instanceof Failure)) throw error;
  console.error(error.message);
  process.exitCode = 1;
});
