// Workloads unlike the fleet, small and large. SHAPES=a,b and SIZES=small in the environment choose among them.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Section } from "../section.ts";
import { withServer } from "../server.ts";
import type { Storage } from "../storage.ts";
import { runShape, type Timed } from "../width/run-shape.ts";
import { randomFrom } from "../width/series.ts";
import { manyComponents, SHAPES, type Shape } from "../width/shapes.ts";
import { type Print, timeStartUp } from "../width/start-up.ts";

const SIZES = ["small", "large"] as const;
const START_UP = "start-up";

type Size = (typeof SIZES)[number];

function chosen<Name extends string>(variable: string, names: readonly Name[]): Name[] {
  const wanted = process.env[variable]?.split(",") ?? names;
  const unknown = wanted.find((name) => !names.some((known) => known === name));
  if (unknown !== undefined) throw new Error(`${variable} has "${unknown}". Choose from ${names.join(", ")}.`);
  return names.filter((name) => wanted.includes(name));
}

function printRow(shape: string, size: string, step: string, samples: string, ms: string): void {
  console.log(
    `| ${shape.padEnd(13)} | ${size.padEnd(5)} | ${step.padEnd(17)} | ${samples.padStart(9)} | ${ms.padStart(7)} |`,
  );
}

const printer =
  (shape: string, size: Size): Print =>
  (step, samples, elapsedMs) =>
    printRow(shape, size, step, samples.toLocaleString("en"), Math.round(elapsedMs).toLocaleString("en"));

const timer =
  (print: Print): Timed =>
  async (step, samples, work) => {
    const began = performance.now();
    const result = await work();
    print(step, samples, performance.now() - began);
    return result;
  };

async function printTable(storage: Storage, seed: number, folder: string): Promise<void> {
  const names = chosen("SHAPES", [...SHAPES.map(({ name }) => name), START_UP]);
  const sizes = chosen("SIZES", SIZES);
  const generate = (shape: Shape, size: Size) => shape.generate(randomFrom(seed), shape.sizes[size]);
  printRow("Shape", "Size", "Step", "Samples", "ms");
  printRow("---", "---", "---", "--:", "--:");
  await withServer(storage, async (client) => {
    for (const shape of SHAPES.filter(({ name }) => names.includes(name))) {
      for (const size of sizes) {
        await runShape({ client, shape, folder, data: generate(shape, size), timed: timer(printer(shape.name, size)) });
      }
    }
  });
  if (!names.includes(START_UP)) return;
  for (const size of sizes) await timeStartUp(folder, generate(manyComponents, size), printer(START_UP, size));
}

export const width: Section = {
  name: "width",
  async measure({ storage, seed }) {
    const folder = await mkdtemp(join(tmpdir(), "headrace-width-"));
    try {
      await printTable(storage, seed, folder);
      return [];
    } finally {
      await rm(folder, { recursive: true });
    }
  },
};
