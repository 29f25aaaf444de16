import { crc32 } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MAX_TIME, MIN_TIME } from "../../api/limits.ts";
import { CHUNK_SAMPLES, DamagedChunk, decodeChunks, describeChunk, encodeChunk } from "../../core-wasm/codec.ts";
import { inCore, newColumn, scratch } from "../../core-wasm/host.ts";
import { fixtures } from "./codec-fixtures.ts";
import { seeded, timeShapes, valueShapes } from "./codec-shapes.ts";

const bytesOf = (column) => Buffer.from(column.buffer, column.byteOffset, column.byteLength);
const encode = (times, values, tag = 0, extra = undefined) =>
  scratch(() => encodeChunk(inCore(times), inCore(values), tag, extra));
const decode = (...chunks) =>
  scratch(() => {
    const { times, values } = decodeChunks(chunks);
    return { times: times.slice(), values: values.slice() };
  });

function expectSamples(chunk, times, values) {
  const decoded = decode(chunk);
  for (const [got, given] of [
    [decoded.times, times],
    [decoded.values, values],
  ]) {
    const wanted = bytesOf(Float64Array.from(given));
    if (!bytesOf(got).equals(wanted)) expect(bytesOf(got).toString("hex")).toBe(wanted.toString("hex"));
  }
}

function expectRoundTrip(times, values) {
  expectSamples(encode(times, values), times, values);
}

function withRightChecksum(chunk) {
  chunk.writeUInt32LE(crc32(chunk.subarray(0, -4)), chunk.length - 4);
  return chunk;
}

const hours = (count) => timeShapes.hourly.make(seeded(0), count);

describe("round trips", () => {
  test.each(Object.keys(valueShapes))("%s, at every length", (name) => {
    const random = seeded(1);
    const times = Object.values(timeShapes);
    for (let count = 1; count <= CHUNK_SAMPLES; count++) {
      expectRoundTrip(times[count % times.length].make(random, count), valueShapes[name].make(random, count));
    }
  });

  test("any doubles at any times", () => {
    const time = fc.oneof(fc.integer({ min: MIN_TIME, max: MAX_TIME }), fc.constantFrom(MIN_TIME, MAX_TIME, 0, 1));
    const value = fc.oneof(fc.double(), fc.float(), fc.maxSafeInteger());
    const samples = fc.uniqueArray(fc.tuple(time, value), { selector: ([t]) => t, minLength: 1, size: "medium" });
    const property = fc.property(samples, (rows) => {
      expectRoundTrip(
        rows.map(([t]) => t).sort((a, b) => a - b),
        rows.map(([, v]) => v),
      );
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });

  test("typical values with awkward bit patterns among them", () => {
    const random = seeded(3);
    const awkward = [0, -0, Infinity, -Infinity, NaN, 5e-324, -5e-324, 2 ** 49, -(2 ** 49), 2 ** 53, 1e308, 1e-40];
    const patterns = [...new BigUint64Array(Float64Array.from(awkward).buffer), 0x7ff0000000000001n, 2n ** 64n - 1n];
    for (const shape of Object.values(valueShapes)) {
      for (let round = 0; round < 100; round++) {
        const count = 1 + random.below(CHUNK_SAMPLES);
        const values = Float64Array.from(shape.make(random, count));
        const bits = new BigUint64Array(values.buffer);
        for (let left = 2 ** random.below(10); left > 0; left--) {
          bits[random.below(count)] = patterns[random.below(patterns.length)];
        }
        expectRoundTrip(hours(count), values);
      }
    }
  });

  test("whole numbers of every width, step and drift, with outliers", () => {
    const random = seeded(4);
    for (let round = 0; round < 5000; round++) {
      const count = 1 + random.below(200);
      const [spread, step] = [2 ** random.below(54), 1 + random.below(2 ** random.below(30))];
      const [drifts, outliers] = [random.below(2), random.below(2)];
      let level = random.below(2 ** 50) * (random.below(3) - 1);
      const values = Array.from({ length: count }, () => {
        const range = outliers && random.below(30) === 0 ? 2 ** 50 : spread;
        const value = level + step * Math.round((random.below(range) - range / 2) / step);
        if (drifts) level = value;
        return value;
      });
      expectRoundTrip(hours(count), values);
    }
  });

  test("a slice encodes to the same bytes whatever lies around it", () => {
    const random = seeded(5);
    for (const shape of Object.values(valueShapes)) {
      const times = timeShapes["hourly, 2% missing"].make(random, 200);
      const values = shape.make(random, 200);
      for (let start = 0; start < 8; start++) {
        const end = 100 + 2 * start + random.below(2);
        const inPlace = scratch(() =>
          encodeChunk(inCore(times).subarray(start, end), inCore(values).subarray(start, end), 0),
        );
        expect(inPlace.equals(encode(times.slice(start, end), values.slice(start, end)))).toBe(true);
      }
    }
  });

  test("many chunks decode into one pair of columns", () => {
    const random = seeded(6);
    const parts = Object.values(valueShapes).map((shape) => shape.make(random, 1 + random.below(CHUNK_SAMPLES)));
    const times = timeShapes["hourly, 2% missing"].make(random, parts.flat().length);
    const unused = [...times];
    const decoded = decode(...parts.map((values) => encode(unused.splice(0, values.length), values)));
    expect([...decoded.times]).toEqual(times);
    expect([...decoded.values]).toEqual(parts.flat());
    expect(decode().times).toHaveLength(0);
  });

  test.each([undefined, 0, 3, 100_000])("the tag and %s extra bytes", (length) => {
    const extra = length === undefined ? undefined : Buffer.alloc(length, "ab");
    const chunk = encode([1, 2], [0, 1], 255, extra);
    expect(describeChunk(chunk)).toEqual({ tag: 255, count: 2, extra: extra ?? null });
    expectSamples(chunk, [1, 2], [0, 1]);
  });

  test("encoding frees its scratch and takes 1 to 1024 samples", () => {
    scratch(() => {
      const column = inCore(hours(CHUNK_SAMPLES + 1));
      const top = () => scratch(() => newColumn(1).byteOffset);
      const before = top();
      expect(encodeChunk(column.subarray(1), column.subarray(1), 0).buffer).not.toBe(column.buffer);
      expect(top()).toBe(before);
      expect(() => encodeChunk(column, column, 0)).toThrow("1 to 1024 samples");
    });
    expect(() => encode([], [])).toThrow("1 to 1024 samples");
  });
});

describe("format version 1", () => {
  test.each(fixtures)("opens $name", ({ hex, times, values, tag = 0, extra = null }) => {
    const chunk = Buffer.from(hex, "hex");
    expect(describeChunk(chunk)).toEqual({ tag, count: times.length, extra });
    expectSamples(chunk, times, values);
  });

  test("writes the example in docs/storage-format.md", () => {
    const [{ times, values, hex }] = fixtures;
    expect(encode(times, values).toString("hex")).toBe(hex);
  });
});

describe("bytes a sample, header included", () => {
  function meanSize(makeTimes, makeValues) {
    const random = seeded(7);
    let bytes = 0;
    for (let chunk = 0; chunk < 50; chunk++) {
      bytes += encode(makeTimes(random, CHUNK_SAMPLES), makeValues(random, CHUNK_SAMPLES)).length;
    }
    return bytes / 50 / CHUNK_SAMPLES;
  }

  test.each(Object.entries(timeShapes))("times: %s", (_name, shape) => {
    expect(meanSize(shape.make, valueShapes.constant.make)).toBeLessThan(shape.maxBytes);
  });

  test.each(Object.entries(valueShapes))("values: %s", (_name, shape) => {
    expect(meanSize(timeShapes.hourly.make, shape.make)).toBeLessThan(shape.maxBytes);
  });
});

describe("damage", () => {
  const random = seeded(8);
  const times = Object.values(timeShapes);
  const chunks = Object.values(valueShapes).map((shape, index) =>
    encode(times[index % times.length].make(random, 99), shape.make(random, 99)),
  );

  test("every flipped bit, cut and added byte is refused", () => {
    const chunk = encode(hours(40), valueShapes.readings.make(random, 40), 1, Buffer.from("extra"));
    for (let bit = 0; bit < chunk.length * 8; bit++) {
      const copy = Buffer.from(chunk);
      copy[bit >> 3] ^= 1 << (bit & 7);
      expect(() => decode(chunk, copy)).toThrow(DamagedChunk);
    }
    for (let end = 0; end < chunk.length; end++) expect(() => decode(chunk.subarray(0, end))).toThrow(DamagedChunk);
    expect(() => decode(Buffer.concat([chunk, Buffer.of(0)]))).toThrow("its checksum does not match");
  });

  test("an unknown version is named", () => {
    const chunk = withRightChecksum(Buffer.from(chunks[0]).fill(2, 0, 1));
    expect(() => decode(chunk)).toThrow("format version 2");
    expect(() => describeChunk(chunk)).toThrow(DamagedChunk);
  });

  test("columns cut short are refused even under a right checksum", () => {
    for (const chunk of chunks) {
      for (let end = 10; end < chunk.length; end++) {
        expect(() => decode(withRightChecksum(Buffer.from(chunk.subarray(0, end))))).toThrow("malformed");
      }
    }
  });

  test("wrong bytes under a right checksum stay within their output", () => {
    const GUARD = 4096;
    for (let round = 0; round < 10_000; round++) {
      const chunk = Buffer.from(chunks[round % chunks.length]);
      for (let left = 1 + random.below(3); left > 0; left--) {
        chunk[4 + random.below(random.below(2) ? 30 : chunk.length - 4)] = random.below(256);
      }
      withRightChecksum(chunk);
      scratch(() => {
        const before = newColumn(GUARD).fill(7);
        // The decoder's own allocations: two columns and a copy of the chunk.
        const [copy, after] = scratch(() => {
          newColumn(99);
          newColumn(99);
          return [newColumn(Math.ceil(chunk.length / 8)), newColumn(GUARD).fill(7)];
        });
        try {
          decodeChunks([chunk]);
        } catch (error) {
          if (!(error instanceof DamagedChunk)) throw error;
        }
        const copyIsIntact = bytesOf(copy).subarray(0, chunk.length).equals(chunk);
        expect(copyIsIntact && after[0] === 7 && bytesOf(before).equals(bytesOf(after))).toBe(true);
      });
    }
  });
});
