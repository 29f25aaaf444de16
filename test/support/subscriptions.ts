// Real clients for both transports, behind one interface.
import { createClient } from "graphql-ws";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";

async function* resultsIn(body) {
  let text = "";
  for await (const piece of body) {
    const messages = (text + piece).split("\n\n");
    text = messages.pop() ?? "";
    for (const message of messages) {
      if (message.startsWith("event: next")) yield JSON.parse(message.slice(message.indexOf("data: ") + 6));
    }
  }
}

/** `next` gives an event's fields, or its first error's code and message, or undefined at the end. */
const readerOf = (results, close) => ({
  close,
  async next() {
    const { value } = await results.next();
    const error = value?.errors?.[0];
    return error ? { code: error.extensions.code, message: error.message } : Object.values(value?.data ?? {})[0];
  },
});

/** Nothing is read from the connection but what `next` needs. */
export async function overSse(url: string, query: string, headers = {}) {
  const aborter = new AbortController();
  onTestFinished(() => aborter.abort());
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "text/event-stream", ...headers },
    body: JSON.stringify({ query }),
    signal: aborter.signal,
  });
  return {
    ...readerOf(resultsIn(response.body?.pipeThrough(new TextDecoderStream())), () => aborter.abort()),
    pause() {},
    resume() {},
  };
}

export function socketClient(url: string, connectionParams = {}) {
  const client = createClient({
    url: url.replace("http", "ws"),
    webSocketImpl: WebSocket,
    retryAttempts: 0,
    connectionParams,
  });
  onTestFinished(() => void Promise.resolve(client.dispose()).catch(() => {}));
  return client;
}

export async function overSocket(url: string, query: string) {
  const client = socketClient(url);
  const connected = new Promise<WebSocket>((resolve) => client.on("connected", resolve));
  const results = client.iterate({ query });
  const socket = await connected;
  await client.iterate({ query: "{ __typename }" }).next();
  const close = () => results.return?.();
  return { ...readerOf(results, close), pause: () => socket.pause(), resume: () => socket.resume() };
}
