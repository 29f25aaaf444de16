import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startWithSettings, stopRequested } from "../serve.ts";
import { tellStory } from "./story.ts";

export interface DemoOptions {
  port: number;
  meters: number;
  data?: string;
}

/** It ignores DATABASE_URL, so that made-up tables never land in a real database. */
export async function demo({ port, meters, data }: DemoOptions): Promise<void> {
  const stopped = stopRequested();
  const folder = data ?? (await mkdtemp(join(tmpdir(), "headrace-demo-")));
  try {
    console.log(`Starting an embedded database in ${folder}\n`);
    const server = await startWithSettings({ storage: { folder }, port });
    try {
      const told = await Promise.race([tellStory(server.url, meters).then(() => true), stopped]);
      if (told && process.stdout.isTTY) {
        console.log(
          `\nExplore it in the studio at ${new URL("/", server.url)} (the API is at ${server.url}). Press Ctrl+C to stop.`,
        );
        await stopped;
      }
    } finally {
      await server.close();
    }
  } finally {
    if (!data) await rm(folder, { recursive: true, force: true });
  }
}
