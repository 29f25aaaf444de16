import assert from "node:assert";
import { crc32 } from "node:zlib";
import { DamagedChunk, decodeChunks, describeChunk, encodeChunk } from "../../core-wasm/codec.ts";
import { inCore, scratch } from "../../core-wasm/host.ts";
import { seeded, timeShapes, valueShapes } from "../core/codec-shapes.ts";
import { fuzz, pick, type Random } from "./fuzzing.ts";

const shapes = seeded(1);
const SOUND = Object.values(valueShapes).flatMap((values) =>
  Object.values(timeShapes).map((times) => {
    const count = [1, 2, 9, 130, 1024][shapes.below(5)];
    const extra = shapes.below(4) ? undefined : Buffer.from('["a"]');
    return scratch(() => encodeChunk(inCore(times.make(shapes, count)), inCore(values.make(shapes, count)), 4, extra));
  }),
);

const decoded = (chunk: Buffer) =>
  scratch(() =>
    Buffer.concat(Object.values(decodeChunks([chunk])).map((column) => Buffer.from(column.slice().buffer))),
  );

function damaged(random: Random) {
  const sound = pick(random, SOUND);
  let chunk = Buffer.from(sound);
  for (let edits = random(4); edits > 0; edits--) {
    // Most of the structure is near the start.
    const at = random(Math.min(chunk.length, random(2) ? 40 : Infinity));
    const kind = random(8);
    if (kind === 0) chunk = Buffer.concat([chunk.subarray(0, at), pick(random, SOUND).subarray(random(40))]);
    else if (kind === 1) chunk = Buffer.concat([chunk.subarray(0, at), chunk.subarray(at + 1)]);
    else if (kind === 2) chunk.fill(pick(random, [0, 0x80, 0xff]), at, Math.min(chunk.length, at + random(12)));
    else chunk[at] = kind < 5 ? random(256) : chunk[at] ^ (1 << random(8));
  }
  return chunk;
}

fuzz(
  "damaged chunks",
  3000,
  damaged,
  (chunk) => {
    decoded(chunk);
    assert(SOUND.some((sound) => sound.equals(chunk)));
  },
  DamagedChunk,
);

const witness = SOUND.reduce((longest, chunk) => (chunk.length > longest.length ? chunk : longest));
const testimony = decoded(witness);

fuzz(
  "damaged chunks under a repaired checksum",
  8000,
  (random) => {
    const chunk = damaged(random);
    if (chunk.length >= 4) chunk.writeUInt32LE(crc32(chunk.subarray(0, -4)), chunk.length - 4);
    return chunk;
  },
  (chunk) => {
    try {
      assert.equal(decoded(chunk).length, 16 * describeChunk(chunk).count);
    } finally {
      // Nothing that it did may reach the next chunk.
      assert(decoded(witness).equals(testimony));
    }
  },
  DamagedChunk,
);
