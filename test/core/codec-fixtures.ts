// Chunks as format version 1 wrote them. Databases hold such bytes, so add to this list and never change it.

const NEW_YEAR = Date.UTC(2025, 0, 1);
const hoursOf = (...hours) => hours.map((hour) => NEW_YEAR + hour * 3_600_000);
const column = (count, value) => Array.from({ length: count }, (_, index) => value(index));
const scattered = (index) => (index * index * 7919 + 13) % 251;

export const fixtures = [
  {
    name: "a grid with a gap, and decimals",
    times: hoursOf(0, 1, 2, 5),
    values: [1.5, 1.2, 1.7, 1.3],
    hex: "0100040000000080f0cbf2836580dddb0103020102040a0318014303d729600c",
  },
  {
    name: "one sample before 1970, and extra bytes",
    times: [-62135596800000],
    values: [-0],
    tag: 7,
    extra: Buffer.from("on"),
    hex: "010701001a0000ffdfe6a2e2a01c0101000100000000000000806f6ed5a19eb1",
  },
  {
    name: "months, and a counter",
    times: column(12, (month) => Date.UTC(2025, month, 1)),
    values: column(12, (index) => (9e8 + 1000 * index + scattered(index)) / 100),
    hex:
      "01000c000000014280f0cbf2836580c090831280b89929b3fb2e020c64499aa4a7da06d60c0147cbf8910c2b993800146518" +
      "0533e5db52",
  },
  {
    name: "wide offsets, raw and constant segments",
    times: [-5e13, -7, 0, 1, 2e14],
    values: [Math.PI, Math.E, Math.SQRT2, Math.SQRT2, Math.LN2],
    hex:
      "01000500000001840d010e87070200f1ffe883b1de16038e80a48fc4f95a0002182d4454fb2109406957148b0abf05400102" +
      "cd3b7f669ea0f63f0001ef39fafe422ee63fbb7a936b",
  },
  {
    name: "patches, corrections and exceptions",
    times: column(20, (index) => index),
    values: [
      0.1,
      0.2,
      0.1 + 0.2,
      0.4,
      -0,
      0.3,
      Infinity,
      Infinity,
      0.2,
      98765.4,
      ...column(10, (index) => (index % 4) / 10),
    ],
    hex:
      "01001400000000000114c2140a830001d1c86d32a2211a0201098cc878010001040000030900000000000000800300000000" +
      "0000f07f00f13cac9d",
  },
  {
    name: "two factors",
    times: column(80, (index) => index),
    values: column(80, (index) => (scattered(index) / 1000) * (index < 40 ? 0.1234 : 0.2071)),
    hex:
      "010050000000000001502228e807f38e53742497bf3f0800010d973f00d5c8d4f93c93089138f3ccbec9ed2f85f48127e1b9" +
      "aab4d7186ddb670cc59c8c95b7f24b2228e8076e3480b74082ca3f081201af3ad9966c5b6384be16820caa663b29305089db" +
      "4bcf712c00e8ee124a9b0a8d2ee3b6a2a7c501515127600f",
  },
  {
    name: "means",
    times: column(8, (index) => index),
    values: column(8, (index) => scattered(index) / 24),
    hex: "010008000000000001080208180800010d973f00d5c8d4f93e81c20d",
  },
  {
    name: "decimals as 32-bit floats",
    times: column(4, (index) => index),
    values: [1.1, 2.3, -0.7, 4.9].map(Math.fround),
    hex: "0100040000000000010403040a050d02e9010ed316f4f5",
  },
  {
    name: "bits of 32-bit floats",
    times: column(4, (index) => index),
    values: [1e-30, -3e30, 1 / 3, 7e20].map(Math.fround),
    hex: "0100040000000000010404041fd1a7c4de010149cc8a1b0000000025cd24f3760a000e00442378",
  },
];
