// These go all the way to the database, where text that a parser lets through could still do harm.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { execute, parse } from "graphql";
import { pino } from "pino";
import { afterAll } from "vitest";
import { headingsAskedFor, keysOf } from "../../api/cli/import/layout.ts";
import { planImport } from "../../api/cli/import/plan.ts";
import { scanFile } from "../../api/cli/import/scan.ts";
import { openSource } from "../../api/cli/import/source.ts";
import { findTable } from "../../api/cli/import/table.ts";
import { describeTemplate } from "../../api/client/operations.ts";
import { openEngine } from "../../api/engine/engine.ts";
import { createContext } from "../../api/graphql/context.ts";
import { schema } from "../../api/graphql/schema.ts";
import { openGate } from "../../api/keys/gate.ts";
import { Hold } from "../../api/memory.ts";
import { readingsInFeed } from "../../api/server/devices/feed-forms.ts";
import { gatherReadings } from "../../api/server/devices/gather.ts";
import { storeSeries } from "../../api/server/devices/store.ts";
import { readingsInMessage } from "../../api/server/devices/topics.ts";
import { emptyFolder, freshDatabase } from "../support/database.ts";
import { NOW, series } from "../support/engine.ts";
import { fuzz, mutatedJson, mutatorOf, pick } from "./fuzzing.ts";

const { database, drop } = await freshDatabase();
const surroundings = { clock: () => NOW, log: pino({ level: "silent" }) };
const engine = await openEngine(database, surroundings);
const gate = await openGate(database, { ...surroundings, isExposed: false });
const caller = await gate.admit(undefined);
afterAll(() => Promise.all([engine.close(), gate.close()]).then(drop));
await engine.applyDdl(`CREATE TABLE sensor (
  v DOUBLE, n LONG, ok BOOLEAN, s STRING, j JSON, at DATETIME, a FLOAT[], up STRING REFERENCES sensor,
  d DOUBLE INTERVAL BASE_CYCLE 'day')`);
await engine.writeSamples([series("sensor/c/v", [0], [1]), series("sensor/c/up", [0], ["c"])]);

async function call(query: string, variableValues?) {
  const contextValue = createContext(engine, gate.keys, caller);
  const { data, errors } = await execute({ schema, document: parse(query), variableValues, contextValue });
  if (errors) throw errors[0].originalError ?? errors[0];
  return JSON.parse(JSON.stringify(data));
}

async function store(read) {
  const hold = new Hold();
  try {
    return await storeSeries(engine, () => "fuzz", await engine.seriesOfReadings(read(hold)));
  } finally {
    hold.release();
  }
}

const feed = (query: string, body = "") =>
  store((hold) => gatherReadings(readingsInFeed(new URLSearchParams(query), Buffer.from(body)), hold));

const T = 1748736000000;
const FEEDS = [
  ...Object.entries({ v: 1.5, n: "7", ok: true, s: "x", j: { a: [1] }, at: T, a: [1, 2], up: "c", d: 2 }).map(
    ([streamId, value]) => [{ compId: "c", compTmplId: "sensor", streamId, data: [value], time: [T] }],
  ),
  { feed: { component: [{ componentId: "c", time: "2025-06-01T00:00:00Z", stream: [{ streamId: "d", data: 1 }] }] } },
];

fuzz(
  "feeds in a body",
  300,
  (random) => mutatedJson(random, pick(random, FEEDS)),
  (body) => feed("", JSON.stringify(body)),
);

const URLS = [
  `compId=c&v=1.5&ok=true&n=7&time=${T}`,
  "compTmplId=sensor&compId=c&streamId=s&data=a%20b&up=c&j={}&a=[1,2]",
  "compId=c&d=2&at=2025-06-01T00:00:00Z&time=2025-06-01T10:30:00Z",
];

fuzz("feeds in a URL", 300, mutatorOf(URLS), (query) => feed(query));

const MESSAGES = [
  ["headrace/sensor/c/v", 1.5],
  ["headrace/sensor/c/j", { a: 1 }],
  [`org/feed/cid/c/sid/d/data/2/time/${T}`, ""],
  ["org/feed/cid/c", { data: [{ t: [T, T + 1], sid: "n", d: [1, 2] }] }],
  ["org/feed", { compTmplId: "sensor", data: { cid: "c", sid: "up", d: "c" } }],
] as const;
const mutateTopic = mutatorOf(MESSAGES.map(([topic]) => topic));

fuzz(
  "MQTT topics and payloads",
  300,
  (random) => {
    const [topic, payload] = pick(random, MESSAGES);
    return random(2)
      ? { topic: mutateTopic(random, topic), payload }
      : { topic, payload: mutatedJson(random, payload) };
  },
  ({ topic, payload }) => store((hold) => readingsInMessage(topic, Buffer.from(JSON.stringify(payload)), hold)),
);

const REF = 'ref: { template: "sensor", component: "c", stream: "up" }';
const LISTS = [
  "components(after: $after) { nodes { id } }",
  'components(template: "sensor", orderBy: { stream: "v" }, after: $after) { nodes { id } }',
  "templates(after: $after) { nodes { name } }",
  "folders(after: $after) { nodes { path } }",
  "notices(after: $after) { nodes { cause } }",
  "derivedStreams(state: PENDING, after: $after) { nodes { name } }",
  'referenceLoads(map: "m", after: $after) { nodes { count } }',
  `stream(${REF}) { linkHistory(after: $after) { nodes { target } } }`,
  'component(template: "sensor", id: "c") { linkedFrom(template: "sensor", link: "up", after: $after) { nodes { target } } }',
];
const mutateCursor = mutatorOf(["1", "999999999999999", "3.1", "999999999.1.2", "/north", "-5"]);
const RANKS = [
  [1.5, 1],
  ["/north", 0],
  [null, 1],
  [T, 1],
];

fuzz(
  "cursors",
  600,
  (random) => ({
    list: pick(random, LISTS),
    after: random(2)
      ? mutateCursor(random)
      : Buffer.from(JSON.stringify(mutatedJson(random, pick(random, RANKS)))).toString("base64url"),
  }),
  ({ list, after }) => call(`query ($after: String) { ${list} }`, { after }),
);

const now = await engine.updatesCursor();

fuzz(
  "cursors of subscriptions",
  300,
  (random) => now.slice(0, 37) + mutateCursor(random),
  async (after) => {
    const events = await engine.subscribe({ derived: false, template: null, component: null, stream: null }, after);
    const first = events.next();
    await events.return?.();
    const { value } = await first;
    if (value instanceof Error) throw value;
  },
);

const FILES = [
  'time,id,v,s\n2025-06-01T00:00:00Z,a,1.5,"x, ""y"""\n2025-06-01 01:00,b,-2e3,z\n',
  "Report from 30.03.2025\r\n\r\ntime;id;v;ok\r\n30.03.2025 03:00;a;1.234,5;true\r\n31.03.2025 24:00;a;2,5;0\r\n",
  'time\tid\tn\tj\tat\n1748736000\ta\t9007199254740993\t"{""a"":1}"\t2025-06-01\n',
  'time,id,a,up,d\n6/13/2025 12:00 AM,a,"[1,2]",b,7\n',
];
const mutateFile = mutatorOf(FILES);
const ENCODINGS = [
  ...[1, 2, 3].map(() => (text: string) => Buffer.from(text)),
  (text: string) => Buffer.from(text, "latin1"),
  (text: string) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text: string) => gzipSync(text).subarray(0, 40 + (text.length % 200)),
];
const file = join(emptyFolder(), "rows.csv");
const template = await describeTemplate({ call, post: call }, "sensor");
const answers = new Map();
const remembering = (query, variables) => answers.get(query) ?? answers.set(query, call(query, variables)).get(query);

fuzz(
  "files to import",
  50,
  (random) => ({ text: mutateFile(random), encoding: random(ENCODINGS.length) }),
  async ({ text, encoding }) => {
    writeFileSync(file, ENCODINGS[encoding](text));
    const options = { url: "", template: "sensor", componentColumn: "id", zone: "Europe/Berlin" };
    const source = await openSource(file);
    try {
      const table = await findTable(source, headingsAskedFor(options));
      const parts = { source, table, keys: keysOf(table, options) };
      const plan = await planImport({ call: remembering, post: call }, template, parts, options);
      await scanFile(file, source.text(), plan, { add() {} });
    } finally {
      await source.close();
    }
  },
);
