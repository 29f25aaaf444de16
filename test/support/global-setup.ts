import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { chmod, cp, mkdir, mkdtemp, rename, rm, statfs } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { shippedMigrations } from "../../db/connection/migrate.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** Removed after the run, with all that tests put in it. */
    scratchFolder: string;
    /** Embedded databases without and with the schema. Copying one is much quicker than creating it. */
    templateFolders: { blank: string; migrated: string };
  }
}

const MEMORY_DISK = "/dev/shm";
const SCRATCH_BYTES = 4 * 2 ** 30;

/** In memory if there is room, where an `fsync` waits for nothing. What a killed process wrote stays there too. */
async function scratchParent(): Promise<string> {
  const disk = await statfs(MEMORY_DISK).catch(() => null);
  return disk && disk.bavail * disk.bsize >= SCRATCH_BYTES ? MEMORY_DISK : tmpdir();
}

/** Kept from run to run, until PGlite or a migration changes. */
async function templatesIn(modules: string) {
  const cache = join(modules, ".cache", "headrace-templates");
  const sources = [readFileSync(join(modules, "@electric-sql/pglite/package.json"), "utf8"), shippedMigrations()];
  const kept = join(cache, createHash("sha256").update(JSON.stringify(sources)).digest("hex"));
  const foldersIn = (parent: string) => ({ blank: join(parent, "blank"), migrated: join(parent, "migrated") });
  if (existsSync(kept)) return foldersIn(kept);

  const { openEmbedded } = await import("../../db/connection/embedded.ts");
  await rm(cache, { recursive: true, force: true });
  await mkdir(cache, { recursive: true });
  const draft = await mkdtemp(join(cache, "draft-"));
  const { blank, migrated } = foldersIn(draft);
  await (await openEmbedded(blank, [])).close();
  await cp(blank, migrated, { recursive: true });
  await (await openEmbedded(migrated)).close();
  await rename(draft, kept);
  return foldersIn(kept);
}

export default async function setup(project: TestProject) {
  project.provide("templateFolders", await templatesIn(join(project.config.root, "node_modules")));
  const scratchFolder = await mkdtemp(join(await scratchParent(), "headrace-test-"));
  // Clusters in it run as the user postgres.
  await chmod(scratchFolder, 0o711);
  project.provide("scratchFolder", scratchFolder);
  return () => rm(scratchFolder, { recursive: true, force: true });
}
