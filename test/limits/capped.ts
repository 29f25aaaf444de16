// A real `headrace serve` with a small heap, shared by a file's tests. It must end cleanly, quietly and within a size.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { afterAll, expect } from "vitest";
import * as limits from "../../api/limits.ts";
import { COMMAND } from "../support/command.ts";
import { freshStorage, TEST_DATABASE_URL } from "../support/database.ts";
import { clientOf } from "../support/server.ts";

const HEAP_MIB = 768;
/** The embedded database lives in the same process. */
const PEAK_MIB = TEST_DATABASE_URL ? 1536 : 2048;
const REPORT_PEAK = "data:text/javascript,process.on('exit',()=>console.log('peak',process.resourceUsage().maxRSS))";

export async function cappedServer(environment = {}, heapMib = HEAP_MIB) {
  const storage = await freshStorage();
  const { url = "", folder } = storage.location as { url?: string; folder?: string };
  const options = ["--port", "0", "--mqtt-port", "0", ...(folder ? ["--data", folder] : [])];
  const child = spawn(
    process.execPath,
    [`--max-old-space-size=${heapMib}`, `--import=${REPORT_PEAK}`, ...COMMAND, "serve", ...options],
    { env: { ...process.env, DATABASE_URL: url, LOG_LEVEL: "warn", ...environment } },
  );
  const ended = Promise.all([once(child, "close"), text(child.stderr)]);
  let printed = "";
  await new Promise((resolve, reject) => {
    child.stdout.on("data", (piece) => {
      printed += piece;
      if (printed.includes("mqtt://")) resolve(null);
    });
    ended.then(([, stderr]) => reject(new Error(`The server ended: ${stderr}`)));
  });
  afterAll(async () => {
    child.kill("SIGTERM");
    const [[code], stderr] = await ended;
    await storage.remove();
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    const peakMib = Math.round(Number(/peak (\d+)/.exec(printed)?.[1]) / 1024);
    console.info(`The server's peak was ${peakMib} MiB.`);
    expect(peakMib).toBeLessThan(PEAK_MIB);
  });
  const client = clientOf(/http:\S+/.exec(printed)?.[0] ?? "");
  return {
    ...client,
    mqttUrl: /mqtt:\S+/.exec(printed)?.[0] ?? "",
    feed: (query: string, body?) => fetch(new URL(`/api/feed?${query}`, client.url), { method: "PUT", body }),
  };
}

/** Matches a refusal that names the limit and its value. */
export const over = (name: keyof typeof limits, value = { ...limits }[name]) => ({
  code: "LIMIT_EXCEEDED",
  message: expect.stringContaining(`${name} (${value})`),
});

/** An answer's data, or else its first error as a `Refusal` has it. */
export function outcomeOf({ data, errors }) {
  return errors ? { code: errors[0].extensions.code, message: errors[0].message } : data;
}
