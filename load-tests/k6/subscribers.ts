// Each user subscribes to one meter's bill over graphql-ws, writes readings, and must hear of every one.
import execution from "k6/execution";
import { Trend } from "k6/metrics";
import ws, { type Socket } from "k6/ws";
import { checked, expectClose, expectEqual, type Sample } from "./support/api.ts";
import { billedAt, hourOf, writeReading } from "./support/meters.ts";
import { optionsOf, plan } from "./support/plan.ts";

export { firstFreeHour as setup } from "./support/meters.ts";
export { handleSummary } from "./support/plan.ts";

const SUBSCRIBERS = plan.isSmoke ? 5 : 200;
const PAUSE_MS = 1000;
const DEADLINE_SECONDS = 2 * plan.seconds + 30;

const UPDATES = `subscription ($meter: String) {
  derivationUpdates(template: "meter", component: $meter, stream: "billed") { from to stream { latest { time value } } }
}`;

interface Update {
  from: string | null;
  to: string;
  stream: { latest: Sample };
}

const updateMs = new Trend("updateMs");

export const options = optionsOf(
  {
    subscribers: {
      executor: "per-vu-iterations",
      exec: "subscribe",
      vus: SUBSCRIBERS,
      maxDuration: `${DEADLINE_SECONDS + 10}s`,
    },
  },
  { updateMs: ["p(99)<1000"] },
);

function expectUpdate({ from, to, stream: { latest } }: Update, meter: number, hour: number): void {
  expectEqual("The update's hours", `${from && hourOf(from)} to ${hourOf(to)}`, `${hour} to ${hour + 1}`);
  expectEqual("The latest hour", hourOf(latest.time), hour);
  expectClose("The latest bill", latest.value, billedAt(meter, hour));
}

export function subscribe(firstHour: number): void {
  const meter = execution.scenario.iterationInTest;
  let heard = 0;
  let writtenAt = 0;

  function write(): void {
    writtenAt = Date.now();
    writeReading(meter, firstHour + heard);
  }

  function converse(socket: Socket): void {
    const send = (message: object): void => socket.send(JSON.stringify(message));
    socket.on("open", () => send({ type: "connection_init" }));
    socket.on("message", (text) => {
      const { type, payload } = JSON.parse(text);
      if (type === "connection_ack") {
        send({ type: "subscribe", id: "1", payload: { query: UPDATES, variables: { meter: String(meter) } } });
        send({ type: "ping" });
      } else if (type === "ping") {
        send({ type: "pong" });
      } else if (type === "pong") {
        // The subscription is live. Users start apart, so that their writes do not come in bursts.
        socket.setTimeout(write, 1 + (meter * PAUSE_MS) / SUBSCRIBERS);
      } else {
        if (type !== "next" || payload.errors) throw new Error(`The server sent ${text}`);
        updateMs.add(Date.now() - writtenAt);
        checked("an update is right", () => expectUpdate(payload.data.derivationUpdates, meter, firstHour + heard));
        if (++heard === plan.seconds) socket.close();
        else socket.setTimeout(write, PAUSE_MS);
      }
    });
    socket.setTimeout(() => socket.close(), DEADLINE_SECONDS * 1000);
  }

  checked("a subscriber hears of every write", () => {
    const headers = { "Sec-WebSocket-Protocol": "graphql-transport-ws" };
    ws.connect(plan.url.replace("http", "ws"), { headers }, converse);
    expectEqual(`The updates of meter ${meter}`, heard, plan.seconds);
  });
}
