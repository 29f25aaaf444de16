// Jobs that keep a server busy. Each prepares its data, hands the job itself to `during`, and checks what came of it.
import { deepStrictEqual } from "node:assert";
import { createClient } from "graphql-ws";
import { WebSocket } from "ws";
import { type Client, rowsRequest } from "../client.ts";
import { addJobs, dropJobs, JOBS } from "../jobs.ts";
import { counted } from "../measures.ts";
import type { Bench } from "../section.ts";
import { withServer } from "../server.ts";
import { spotCheck } from "../spot-check.ts";
import { withStorage } from "../storage.ts";
import { HOUR_MS, listOf, START } from "../width/series.ts";

const MOVES = 200_000;
const GAUGES_PER_SITE = 8;
const CHECKED_EVERY = 100;
const SUBSCRIBERS = 10_000;
const SUBSCRIBERS_PER_SOCKET = 100;
const ROUNDS = 5;

export type During = (name: string, client: Client, job: () => Promise<unknown>) => Promise<void>;

const onEmptyServer = (bench: Bench, work: (client: Client) => Promise<void>): Promise<void> =>
  withStorage(bench, (storage) => withServer(storage, work));

async function backfill({ fleet, loaded }: Bench, during: During): Promise<void> {
  await withServer((await loaded()).storage, async (client) => {
    await during("a backfill", client, () => addJobs(client, JOBS));
    await spotCheck(client, fleet(), JOBS);
    await dropJobs(client, JOBS);
  });
}

/** In one write, every gauge moves to the next site, from the second of its two readings on. */
const moves = (bench: Bench, during: During) =>
  onEmptyServer(bench, async (client) => {
    const gauges = bench.shrunk(MOVES);
    const sites = Math.ceil(gauges / GAUGES_PER_SITE);
    const [times, rateOf] = [[START, START + HOUR_MS], (site: number) => 1 + (site % sites)];
    const linksAt = (hour: number) =>
      rowsRequest(
        "gauge",
        "siteId",
        START + hour * HOUR_MS,
        listOf(gauges, (id) => (id + hour) % sites),
      );
    await client.applyAndSettle(`CREATE TABLE site (rate DOUBLE);
      CREATE TABLE gauge (v DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM, siteId LONG REFERENCES site,
        cost DOUBLE ROLLUP SUM DERIVED AS 'x * r' DEPENDS ON (x FROM v, r VIA siteId.site.rate FILL_FORWARD));
      ALTER TABLE site ADD COLUMN total DOUBLE DERIVED DEPENDS ON (x VIA gauge(siteId).cost FAN SUM)`);
    await client.post(rowsRequest("site", "rate", START, listOf(sites, rateOf)));
    await client.post(linksAt(0));
    for (const time of times) await client.post(rowsRequest("gauge", "v", time, new Array(gauges).fill(1)));
    await client.settle();
    const moving = linksAt(1);
    await during(`${counted(gauges)} moves`, client, () => client.post(moving).then(client.settle));
    const refs = listOf(Math.ceil(gauges / CHECKED_EVERY), (i) => ({
      template: "gauge",
      component: String(i * CHECKED_EVERY),
      stream: "cost",
    }));
    for await (const [{ component }, stored] of client.readEach(refs)) {
      deepStrictEqual(stored, { times, values: [rateOf(Number(component)), rateOf(Number(component) + 1)] });
    }
  });

const SUBSCRIPTION = `subscription ($id: String) {
  derivationUpdates(template: "gauge", component: $id, stream: "d") { from stream { latest { value } } }
}`;

/** Each subscriber follows a gauge of its own. All gauges report at once, and all subscribers must hear of it. */
const subscribers = (bench: Bench, during: During) =>
  onEmptyServer(bench, async (client) => {
    const count = bench.shrunk(SUBSCRIBERS);
    const report = (round: number) =>
      client.post(rowsRequest("gauge", "v", START + round * HOUR_MS, new Array(count).fill(round)));
    await client.applyAndSettle("CREATE TABLE gauge (v DOUBLE, d DOUBLE DERIVED AS 'x + 1' DEPENDS ON (x FROM v))");
    await report(0).then(client.settle);
    const sockets = listOf(Math.ceil(count / SUBSCRIBERS_PER_SOCKET), () =>
      createClient({ url: client.url, webSocketImpl: WebSocket, retryAttempts: 0 }),
    );
    type Event = { derivationUpdates: { stream: { latest: { value: number } } } };
    try {
      const feeds = listOf(count, (id) =>
        sockets[id % sockets.length]?.iterate<Event>({ query: SUBSCRIPTION, variables: { id: String(id) } }),
      );
      await Promise.all(sockets.map((socket) => socket.iterate({ query: "{ __typename }" }).next()));
      await during(`events for ${counted(count)} subscribers`, client, async () => {
        for (let round = 1; round <= ROUNDS; round++) {
          const [events] = await Promise.all([Promise.all(feeds.map((feed) => feed?.next())), report(round)]);
          for (const event of events)
            deepStrictEqual(event?.value.data?.derivationUpdates.stream.latest.value, round + 1);
        }
      });
    } finally {
      await Promise.all(sockets.map((socket) => socket.dispose()));
    }
  });

export const BIG_JOBS = [backfill, moves, subscribers];
