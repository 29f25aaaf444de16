// Writes a column of numbers as a JSON list. Most are short decimals, which this spells far faster than `JSON.stringify`.

const [COMMA, MINUS, POINT, ZERO] = [0x2c, 0x2d, 0x2e, 0x30];

/** The most that a number and its comma take. */
const ITEM_BYTES = 26;
const MOST_DIGITS = 2 ** 31 - 1;
const MOST_PLACES = 9;

/** The whole number that gives `size` exactly when it is divided by `scale`, or -1. */
function digitsOf(size: number, scale: number): number {
  const digits = Math.round(size * scale);
  return digits <= MOST_DIGITS && digits / scale === size ? digits : -1;
}

/** Gives the position after them. */
function writeDigits(bytes: Buffer, start: number, digits: number, places: number): number {
  let count = 1;
  for (let power = 10; power <= digits; power *= 10) count++;
  const end = start + (places > 0 ? Math.max(count, places + 1) + 1 : count);
  for (let at = end - 1, rest = digits | 0; at >= start; at--) {
    if (places > 0 && at === end - 1 - places) bytes[at] = POINT;
    else {
      const higher = (rest / 10) | 0;
      bytes[at] = ZERO + rest - 10 * higher;
      rest = higher;
    }
  }
  return end;
}

/** The numbers are finite, or NaN for null. As in `JSON.stringify`, -0 becomes 0. */
export function numberListOf(numbers: Float64Array): Buffer {
  const bytes = Buffer.allocUnsafe(numbers.length * ITEM_BYTES + 2);
  let at = bytes.write("[");
  // The numbers of a column mostly have the same decimal places.
  let places = 0;
  let scale = 1;
  for (let i = 0; i < numbers.length; i++) {
    if (i > 0) bytes[at++] = COMMA;
    const number = numbers[i] as number;
    let digits = digitsOf(Math.abs(number), scale);
    for (let tried = 0, power = 1; digits < 0 && tried <= MOST_PLACES; tried++, power *= 10) {
      digits = digitsOf(Math.abs(number), power);
      if (digits < 0) continue;
      places = tried;
      scale = power;
    }
    if (digits < 0) at += bytes.write(JSON.stringify(number), at, "latin1");
    else {
      if (number < 0) bytes[at++] = MINUS;
      at = writeDigits(bytes, at, digits, places);
    }
  }
  at += bytes.write("]", at);
  return Buffer.from(bytes.subarray(0, at));
}
