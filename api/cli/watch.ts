import { setTimeout } from "node:timers/promises";
import { CloseCode, createClient, type Client as SocketClient } from "graphql-ws";
import { WebSocket } from "ws";
import { type Client, connect, credentials, endpointOf, Failure } from "../client/client.ts";
import { describeTemplate } from "../client/operations.ts";
import type { DerivationState } from "../engine/model/nouns.ts";
import { Refusal } from "../errors.ts";
import { parseStreamPath } from "./streams.ts";

interface Filter {
  template?: string;
  component?: string;
  stream?: string;
}

interface Event {
  from: string | null;
  to: string | null;
  cursor: string;
  stream: {
    column: { name: string };
    component: { id: string; template: { name: string } };
    derivation: { state: DerivationState; error: string | null } | null;
  };
}

interface Printer {
  event(event: Event): void;
  refetch(reason: string): void;
}

type Cursor = { updatesCursor: string };

const CURSOR = "{ updatesCursor }";
const RETRY_MS = 1000;

const subscriptionTo = (field: string) =>
  `subscription ($template: String, $component: String, $stream: String, $after: String) {
    event: ${field}(template: $template, component: $component, stream: $stream, after: $after) {
      from to cursor stream { column { name } component { id template { name } } derivation { state error } }
    }
  }`;

function filterOf(path: string): Filter {
  const parts = path.replace(/\/$/, "").split("/");
  const names = parts.length > 2 ? Object.values(parseStreamPath(path)) : parts;
  const [template, component, stream] = names.map((name) => (name === "" || name === "*" ? undefined : name));
  return { template, component, stream };
}

/** The server waits for names that do not exist yet, so a slip of the pen would look like silence. */
async function refuseUnknown(client: Client, { template, stream }: Filter): Promise<void> {
  if (template === undefined) return;
  const names = (await describeTemplate(client, template)).columns.map(({ name }) => name);
  if (stream === undefined || names.includes(stream)) return;
  throw new Refusal("NOT_FOUND", `${template} has no stream "${stream}". It has ${names.join(", ")}.`);
}

const isRefusal = (event: unknown): event is { reason: string } =>
  (event as { code?: unknown } | undefined)?.code === CloseCode.Forbidden;

/** Ids are users' text, and must not steer the terminal. */
const printable = (text: string) => text.replace(/\p{Cc}/gu, "\uFFFD");

const printerFor = (json: boolean): Printer => ({
  event({ from, to, stream: { column, component, derivation } }) {
    const [template, stream] = [component.template.name, column.name];
    const { state = null, error = null } = derivation ?? {};
    const fields = [`${template}/${component.id}/${stream}`, from && `${from} to ${to}`, state ?? "written", error];
    if (json) console.log(JSON.stringify({ template, component: component.id, stream, from, to, state, error }));
    else console.log(printable(fields.filter(Boolean).join("  ")));
  },
  refetch(reason) {
    console.log(json ? JSON.stringify({ refetch: reason }) : printable(`Some changes are not shown: ${reason}`));
  },
});

/** Prints until the socket breaks. `variables.after` keeps up, so that the next socket can go on from there. */
async function follow(socket: SocketClient, query: string, variables: { after: string }, printer: Printer) {
  for (;;) {
    for await (const { data, errors = [] } of socket.iterate<{ event: Event }>({ query, variables })) {
      const [error] = errors;
      if (data) {
        printer.event(data.event);
        variables.after = data.event.cursor;
      } else if (error?.extensions?.code === "REFETCH") {
        variables.after = (await socket.iterate<Cursor>({ query: CURSOR }).next()).value.data.updatesCursor;
        printer.refetch(error.message.replace(/;[^;]*$/, ""));
      } else throw new Failure(error?.message);
    }
  }
}

export async function watch(path: string, { url, json = false }: { url: string; json?: boolean }): Promise<void> {
  const filter = filterOf(path);
  const client = connect(url);
  await refuseUnknown(client, filter);
  const { updatesCursor } = await client.call<Cursor>(CURSOR);
  const feeds = ["sampleUpdates", "derivationUpdates"].map((field) => ({
    query: subscriptionTo(field),
    variables: { ...filter, after: updatesCursor },
  }));
  for (;;) {
    const socket = createClient({
      url: endpointOf(url).href,
      connectionParams: credentials(),
      webSocketImpl: WebSocket,
      retryAttempts: 0,
      // A refetch can end both subscriptions at once, and the socket must stay open for the next two.
      lazyCloseTimeout: RETRY_MS,
    });
    socket.on("connected", () => {
      console.error(`Watching ${path || "every stream"}. Press Ctrl+C to stop.`);
      socket.on("closed", (event) => {
        if (!isRefusal(event)) console.error("The connection is lost. Trying again every second.");
      });
    });
    try {
      await Promise.all(feeds.map(({ query, variables }) => follow(socket, query, variables, printerFor(json))));
    } catch (error) {
      if (Array.isArray(error)) throw new Failure(`The server refused to be watched: ${error[0]?.message}`);
      if (isRefusal(error)) throw new Failure(error.reason);
      if (error instanceof Failure) throw error;
    } finally {
      socket.terminate();
    }
    await setTimeout(RETRY_MS);
  }
}
