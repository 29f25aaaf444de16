import { setTimeout } from "node:timers/promises";
import { type Client, connect } from "../client/client.ts";
import { settle } from "../client/operations.ts";
import { createTimeReader } from "../client/times.ts";
import { Refusal } from "../errors.ts";
import { UTC } from "../time/zones.ts";
import { parseStreamPath } from "./streams.ts";
import { counted } from "./text.ts";

interface Options {
  url: string;
  from?: string;
  to?: string;
  wait: boolean;
  json?: boolean;
}

const REDERIVE = `mutation ($template: String!, $stream: String!, $components: [String!], $from: Instant, $to: Instant) {
  derivationsRederive(template: $template, stream: $stream, components: $components, from: $from, to: $to) { count }
}`;
const BACKLOG = "query ($template: String!) { template(name: $template) { columns { name backlog { queued } } } }";

const REPORT_MS = 500;
const CLEAR_LINE = "\r\x1b[K";

async function showProgress(client: Client, template: string, stream: string, count: number): Promise<void> {
  type Backlogs = { template: { columns: { name: string; backlog: { queued: number } | null }[] } | null };
  const { template: found } = await client.call<Backlogs>(BACKLOG, { template });
  const queued = found?.columns.find(({ name }) => name === stream)?.backlog?.queued ?? 0;
  process.stderr.write(`${CLEAR_LINE}${Math.min(queued, count)} of ${count} streams to go`);
}

async function untilDerived(client: Client, template: string, stream: string, count: number): Promise<void> {
  const settling = settle(client).then(() => true);
  while (!(await Promise.race([settling, setTimeout(REPORT_MS, false, { ref: false })]))) {
    if (process.stderr.isTTY) await showProgress(client, template, stream, count);
  }
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
}

const instant = (text: string | undefined) => (text ? createTimeReader(UTC).read(text) : undefined);

/** `path` is a stream, or a column as `template/stream`. */
export async function rederive(path: string, { url, from, to, wait, json }: Options): Promise<void> {
  const [template, stream, ...more] = path.split("/");
  if (!template || !stream) {
    throw new Refusal(
      "BAD_VALUE",
      `"${path}" names nothing to derive. Write template/stream or template/component/stream.`,
    );
  }
  const ref = more.length > 0 ? parseStreamPath(path) : { template, stream, component: null };
  const client = connect(url);
  const began = performance.now();
  const variables = {
    template,
    stream: ref.stream,
    components: ref.component && [ref.component],
    from: instant(from),
    to: instant(to),
  };
  const { count } = (await client.call<{ derivationsRederive: { count: number } }>(REDERIVE, variables))
    .derivationsRederive;
  if (wait) await untilDerived(client, template, ref.stream, count);
  const elapsedMs = Math.round(performance.now() - began);
  const streams = counted(count, "stream");
  if (json) console.log(JSON.stringify({ streams: count, waited: wait, elapsedMs }));
  else
    console.log(
      wait
        ? `Ran ${streams} again in ${elapsedMs} ms; \`headrace status\` lists any that failed.`
        : `Queued ${streams}.`,
    );
}
