import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { download, Failure } from "../client/client.ts";
import type { Finding, Verified } from "../engine/diagnose/verify/findings.ts";
import { writeStamp } from "../time/stamps.ts";
import { counted } from "./text.ts";

const MAX_SKIPPED_SHOWN = 10;

function lineOf({ kind, stream, range, message }: Finding): string {
  const times = range ? ` from ${writeStamp(range.from)} to ${writeStamp(range.to)}` : "";
  return `${kind} ${stream}${times}: ${message}`;
}

async function* stepsOf(url: string, template: string | undefined): AsyncGenerator<Verified> {
  const query = template === undefined ? "" : `?${new URLSearchParams({ template })}`;
  for await (const line of createInterface(Readable.from(download(url, `verify${query}`)))) {
    const step: Verified | null = JSON.parse(line);
    if (step === null) return;
    yield step;
  }
  throw new Failure("The server's answer ended too soon. Its log has the details.");
}

export async function verify(options: { url: string; template?: string; json?: boolean }): Promise<void> {
  const total = { chunks: 0, streams: 0, problems: 0, skipped: 0 };
  for await (const { chunks, streams, findings } of stepsOf(options.url, options.template)) {
    total.chunks += chunks;
    total.streams += streams;
    for (const finding of findings) {
      total[finding.kind === "SKIPPED" ? "skipped" : "problems"]++;
      if (options.json) console.log(JSON.stringify(finding));
      else if (finding.kind !== "SKIPPED" || total.skipped <= MAX_SKIPPED_SHOWN) console.log(lineOf(finding));
    }
  }
  const checked = `Checked ${counted(total.chunks, "chunk")} and ${counted(total.streams, "derived stream")}`;
  const skipped = total.skipped > 0 ? `, and skipped ${total.skipped.toLocaleString("en-US")}` : "";
  console.log(options.json ? JSON.stringify(total) : `${checked}${skipped}: ${counted(total.problems, "problem")}.`);
  if (total.problems > 0) process.exitCode = 1;
}
