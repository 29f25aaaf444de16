import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { openEmbedded } from "../../db/connection/embedded.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** Removed after the run, with all that tests put in it. */
    scratchFolder: string;
    /** An embedded database without a schema. Copying it is much quicker than creating one. */
    templateFolder: string;
  }
}

export default async function setup(project: TestProject) {
  const scratchFolder = await mkdtemp(join(tmpdir(), "headrace-test-"));
  const templateFolder = join(scratchFolder, "template");
  project.provide("scratchFolder", scratchFolder);
  project.provide("templateFolder", templateFolder);
  await (await openEmbedded(templateFolder, [])).close();
  return () => rm(scratchFolder, { recursive: true, force: true });
}
