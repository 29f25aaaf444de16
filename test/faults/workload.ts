// Writes, link moves and formula edits from several clients at once. The model gets each one that is acknowledged.
import { setTimeout } from "node:timers/promises";
import { BUILT_IN } from "../model/cycles.ts";
import type { Column, Value } from "../model/definitions.ts";
import { PLAIN } from "../model/formulas.ts";
import { setupDdl, stepDdl } from "../model/script.ts";
import { HOUR, MINUTE } from "../model/spans.ts";
import { applyStep, newStore, type Step } from "../model/store.ts";
import { listOf, seeded } from "../support/random.ts";
import type { Servers } from "./servers.ts";

const START = Date.UTC(2025, 0, 1);
const HOURS = 36;
const WRITERS = 4;
const IDS = { site: ["s0", "s1", "s2"], meter: listOf(5, (i) => `m${i}`) };
/** A prime, so that a writer visits all its samples, out of order, before it overwrites one and could hide its loss. */
const STRIDE = 101;

const [FIVE_MINUTES, HOURLY] = ["5min", "hour"].map((name) => BUILT_IN.find((cycle) => cycle.name === name));
const formula = (text: string) => PLAIN.find((each) => each.text === text) ?? PLAIN[0];

const cost = (text: string): Column => ({
  template: "meter",
  name: "cost",
  type: "DOUBLE",
  kind: FIVE_MINUTES,
  rollup: "SUM",
  derivation: { formula: formula(text), variables: [{ name: "a", path: [], stream: "kwh" }] },
});

const COSTS = ["a", "a * 2 + 1", "if(a > 1.0137, a, null)"].map(cost);

const SCHEMA: Column[] = [
  { template: "meter", name: "kwh", type: "DOUBLE", kind: FIVE_MINUTES, rollup: "SUM" },
  { template: "meter", name: "siteId", type: "STRING", references: "site" },
  COSTS[0],
  {
    template: "site",
    name: "total",
    type: "DOUBLE",
    kind: HOURLY,
    derivation: {
      formula: formula("a"),
      variables: [
        { name: "a", path: [{ kind: "reverse", template: "meter", link: "siteId" }], stream: "cost", fan: "SUM" },
      ],
    },
  },
];

export const STREAMS = SCHEMA.flatMap(({ template, name, derivation }) =>
  IDS[template].map((id) => ({ path: `${template}/${id}/${name}`, isDerived: derivation !== undefined })),
);

export async function startWorkload(servers: Servers, seed: number) {
  const setup = { schema: SCHEMA, zones: {}, now: Date.now() };
  const store = newStore(setup);
  await servers.all[0].ddl(setupDdl({ ...setup, steps: [] }));
  for (const [template, ids] of Object.entries(IDS)) {
    await servers.all[0].call(
      `mutation { componentsCreate(template: "${template}", ids: ${JSON.stringify(ids)}) { count } }`,
    );
    for (const id of ids) applyStep(store, { kind: "create", template, id });
  }
  const acknowledged = { writes: 0, moves: 0, edits: 0 };

  async function write(server: number, component: string, stream: string, time: number, value: Value) {
    await servers.insist(server, (on) => on.write(`meter/${component}/${stream}`, [time], [value]));
    applyStep(store, { kind: "write", ref: { template: "meter", component, stream }, samples: [[time, value]] });
  }

  /** Each client has its own dice, and its own samples in the streams that all share, so their order does not matter. */
  function client(index: number, act: (below: (limit: number) => number, turn: number) => Promise<unknown>) {
    const below = seeded(seed * 100 + index);
    let turn = 0;
    return () => act(below, turn++);
  }
  const meterAndSlot = (turn: number, slots: number) =>
    [IDS.meter[turn % IDS.meter.length], (Math.floor(turn / IDS.meter.length) * STRIDE) % slots] as const;
  const anyServer = (below: (limit: number) => number) => below(servers.all.length);

  const clients = [
    ...listOf(WRITERS, (index) =>
      client(index, async (below, turn) => {
        const [meter, slot] = meterAndSlot(turn, (HOURS * 12) / WRITERS);
        const value = below(10) === 0 ? null : (below(40_000) - 5000) / 4;
        await write(anyServer(below), meter, "kwh", START + (slot * WRITERS + index) * 5 * MINUTE, value);
        acknowledged.writes++;
      }),
    ),
    client(WRITERS, async (below, turn) => {
      const [meter, slot] = meterAndSlot(turn, HOURS * 2);
      await write(anyServer(below), meter, "siteId", START + (slot * HOUR) / 2, IDS.site[below(4)] ?? null);
      acknowledged.moves++;
      await setTimeout(below(100));
    }),
    client(WRITERS + 1, async (below) => {
      const edit: Step = { kind: "alter", column: COSTS[below(COSTS.length)] };
      await servers.insist(anyServer(below), (on) => on.ddl(stepDdl(edit)));
      applyStep(store, edit);
      acknowledged.edits++;
      await setTimeout(below(800));
    }),
  ];

  return {
    store,
    acknowledged,
    /** No request begins after the signal. It resolves when the last has been acknowledged. */
    runUntil: (signal: AbortSignal) =>
      Promise.all(
        clients.map(async (act) => {
          while (!signal.aborted) await act();
        }),
      ),
  };
}
