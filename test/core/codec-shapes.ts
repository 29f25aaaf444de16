// Typical columns, each with the most bytes a sample that a full chunk of it may take.

export function seeded(seed) {
  let state = seed;
  const word = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const remixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (remixed ^ (remixed >>> 15)) >>> 0;
  };
  const fraction = () => (word() * 2 ** 21 + (word() >>> 11)) / 2 ** 53;
  return { fraction, below: (limit) => Math.floor(fraction() * limit) };
}

const HOUR = 3_600_000;
const START = Date.UTC(2025, 0, 1);

const each = (maxBytes, value) => ({
  maxBytes,
  make: (random, count) => Array.from({ length: count }, (_, index) => value(random, index)),
});

const walk = (maxBytes, start, next, show = (state) => state) => ({
  maxBytes,
  make(random, count) {
    let state = start;
    return Array.from({ length: count }, () => {
      state = next(random, state);
      return show(state);
    });
  },
});

export const timeShapes = {
  hourly: each(0.04, (_, index) => START + index * HOUR),
  "hourly, 2% missing": walk(0.09, START, (random, time) => time + (random.below(50) ? HOUR : 2 * HOUR)),
  "hourly, a third missing": walk(0.45, START, (random, time) => {
    return time + HOUR * Math.ceil(Math.log(random.fraction()) / Math.log(1 / 3));
  }),
  "local days": each(0.06, (_, day) => START + day * 24 * HOUR - (day % 365 > 88 && day % 365 < 299 ? HOUR : 0)),
  months: each(0.3, (_, month) => Date.UTC(1950, month, 1)),
  "whole seconds, irregular": walk(1.3, START, (random, time) => time + 1000 * (1 + random.below(600))),
  "a second with jitter": each(0.8, (random, index) => START + index * 1000 + random.below(20)),
  "months apart, to the millisecond": walk(4.4, -6e13, (random, time) => time + 1 + random.below(2 ** 34)),
};

const reading = (random) => random.below(4000) / 1000;
const rate = (random) => (1000 + random.below(2000)) / 10_000;

function sum(random, count) {
  let total = 0;
  for (let left = count; left > 0; left--) total += reading(random);
  return total;
}

function meanOfDay(random) {
  let count = 0;
  for (let hour = 0; hour < 24; hour++) if (random.below(50)) count++;
  return sum(random, count) / count;
}

const billed = (maxBytes, changes) => ({
  maxBytes,
  make(random, count) {
    const [before, after, change] = [rate(random), rate(random), changes ? random.below(count) : 0];
    return Array.from({ length: count }, (_, index) => reading(random) * (index < change ? before : after));
  },
});

export const valueShapes = {
  constant: each(0.04, () => Math.PI),
  booleans: each(0.17, (random) => random.below(2)),
  readings: each(1.55, reading),
  "readings with spikes": each(1.65, (random) => (random.below(100) ? reading(random) : 99_999.999)),
  "readings with other doubles": each(1.7, (random) => (random.below(100) ? reading(random) : random.fraction())),
  "mostly zeros": each(0.25, (random) => (random.below(25) ? 0 : reading(random))),
  "negated readings and zeros": each(2.1, (random) => -(random.below(2) ? 0 : reading(random))),
  counter: walk(
    1.55,
    123_456_789_000,
    (random, total) => total + random.below(4000),
    (total) => total / 1000,
  ),
  temperature: walk(
    0.42,
    50,
    (random, tenths) => tenths + random.below(7) - 3,
    (tenths) => tenths / 10,
  ),
  "rates that seldom change": walk(0.08, 0.25, (random, held) => (random.below(200) ? held : rate(random))),
  "doubles that seldom change": walk(0.3, Math.E, (random, held) => (random.below(50) ? held : random.fraction())),
  "readings times a rate": billed(1.6, false),
  "readings times a rate that changes": billed(1.65, true),
  "readings times hourly rates": each(3.45, (random) => reading(random) * rate(random)),
  "sums of ten readings": each(2.4, (random) => sum(random, 10)),
  "means of 24 readings": each(2.5, (random) => sum(random, 24) / 24),
  "means of up to 24 readings": each(4.2, meanOfDay),
  "differences of a counter": each(4, (random) => (5e6 + random.below(4000)) / 1000 - 4999.999),
  "readings as 32-bit floats": each(1.55, (random) => Math.fround(reading(random))),
  "any 32-bit floats": each(4.05, (random) => Math.fround(random.fraction() * 200 - 100)),
  "any doubles": each(8.03, (random) => Math.exp(random.fraction() * 10)),
};
