import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, rmdirSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { writeRequest } from "../../api/client/operations.ts";
import { spawnServer } from "../support/command.ts";
import { listOf } from "../support/random.ts";
import { refOf } from "../support/server.ts";
import { HAS_POSTGRES, startCluster } from "./cluster.ts";

const MIB = 2 ** 20;
const PER_WRITE = 200;

/** Null where this user may not mount one. */
function mountDisk() {
  const folder = mkdtempSync(join(tmpdir(), "headrace-disk-"));
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=200m", "tmpfs", folder]).status !== 0) {
    rmdirSync(folder);
    return null;
  }
  onTestFinished(() => {
    execFileSync("umount", ["--lazy", folder]);
    rmdirSync(folder);
  });
  const ballast = join(folder, "ballast");
  return {
    folder,
    fillBut(bytes: number) {
      const { bavail, bsize } = statfsSync(folder);
      execFileSync("fallocate", ["-l", String(bavail * bsize - bytes), ballast]);
    },
    makeRoom: () => rmSync(ballast),
  };
}

/** 4 KB that do not compress much. */
const textAt = (time: number) =>
  createHash("shake256", { outputLength: 3000 + 3 * (time % 7) })
    .update(String(time))
    .digest("base64");

const timesOf = (batch: number) => listOf(PER_WRITE, (i) => batch * PER_WRITE + i);

// With no room a table fails to grow. With a little, it is the log's next file of 16 MiB, and Postgres panics.
describe.each([0, 15])("a disk with %i MiB left", (roomMiB) => {
  test.for(["embedded", "Postgres"])(
    "gives clear errors on %s, which works again with room",
    async (kind, { skip }) => {
      const disk = kind === "embedded" || HAS_POSTGRES ? mountDisk() : null;
      if (!disk) return skip();
      const cluster = kind === "Postgres" ? await startCluster(disk.folder) : null;
      const folder = join(disk.folder, "data");
      if (!cluster) cpSync(inject("templateFolders").blank, folder, { recursive: true });
      const server = await spawnServer(cluster ? { url: cluster.url } : { folder });
      await server.ddl("CREATE TABLE t (text STRING, size DOUBLE DERIVED AS 'len(x)' DEPENDS ON (x FROM text))");
      async function write(batch: number) {
        const times = timesOf(batch);
        const body = writeRequest([{ ref: refOf("t/a/text"), times, values: times.map(textAt) }]);
        const response = await fetch(server.url, {
          method: "POST",
          headers: { "content-type": "application/json" },
          body,
        });
        return { status: response.status, error: (await response.json()).errors?.[0] };
      }
      const expected = (batches: number, valueAt: (time: number) => unknown) =>
        listOf(batches * PER_WRITE, (time) => [time, valueAt(time)]);
      const sizeAt = (time: number) => textAt(time).length;

      expect((await write(0)).status).toBe(200);
      await server.settle();
      disk.fillBut(roomMiB * MIB);
      let stored = 1;
      let answer = await write(stored);
      while (answer.status === 200) answer = await write(++stored);
      // A Postgres that panics may say no more than that it is gone.
      const message = expect.stringMatching(cluster && roomMiB > 0 ? /disk is full|cannot be reached/ : /disk is full/);
      const refusal = { status: 503, error: { message, extensions: { code: "UNAVAILABLE" } } };
      expect(answer).toMatchObject(refusal);
      for (let i = 0; i < 5; i++) expect(await write(stored + 1)).toMatchObject(refusal);
      await server.read("t/a/size").then(
        (sizes) => expect(sizes).toEqual(expected(stored, sizeAt).slice(0, sizes.length)),
        (error) => expect(error.code).toBe("UNAVAILABLE"),
      );

      disk.makeRoom();
      // One that could not recover for lack of room has shut down.
      if (cluster && roomMiB > 0) await cluster.crash().then(cluster.start);
      await expect.poll(async () => (await write(stored)).status, { timeout: 60_000, interval: 200 }).toBe(200);
      await server.settle();
      expect(await server.read("t/a/size")).toEqual(expected(stored + 1, sizeAt));
      const texts = await server.read("t/a/text");
      expect([texts.length, texts.every(([time, text]) => text === textAt(time))]).toEqual([
        (stored + 1) * PER_WRITE,
        true,
      ]);
      const { code, stderr } = await server.stop("SIGTERM");
      expect(code).toBe(0);
      expect(stderr.split("\n").length, stderr).toBeLessThan(10);
    },
  );
});
