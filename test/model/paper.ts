// Arithmetic as on paper, on the decimals that numbers print as.

interface Decimal {
  digits: bigint;
  /** The power of ten of the last digit. */
  exponent: number;
}

const LARGEST_WHOLE = 2 ** 53;

function decimalOf(value: number): Decimal {
  const [mantissa, power] = value.toExponential().split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
}

const numberOf = ({ digits, exponent }: Decimal) => Number(`${digits}e${exponent}`);

const leadingPower = (value: number) => Number(value.toExponential().split("e")[1]);

/** Halves go away from zero. */
function roundedAt(decimal: Decimal, exponent: number): Decimal {
  if (exponent <= decimal.exponent) return decimal;
  const unit = 10n ** BigInt(exponent - decimal.exponent);
  return { digits: (decimal.digits + (decimal.digits < 0n ? -unit : unit) / 2n) / unit, exponent };
}

/** The exact sum, rounded at the 15th digit of the largest of the terms and itself. */
export function sum(terms: number[]): number {
  if (!terms.every(Number.isFinite)) return Infinity;
  const decimals = terms.map(decimalOf);
  const exponent = decimals.reduce((least, each) => Math.min(least, each.exponent), 0);
  const digits = decimals.reduce((total, each) => total + each.digits * 10n ** BigInt(each.exponent - exponent), 0n);
  const largest = terms.reduce(
    (most, term) => Math.max(most, Math.abs(term)),
    Math.abs(numberOf({ digits, exponent })),
  );
  if (largest === Infinity) return Infinity;
  const last = leadingPower(largest) - 14;
  const rounded = numberOf(roundedAt({ digits, exponent }, largest <= LARGEST_WHOLE ? Math.min(last, 0) : last));
  return Number.isFinite(rounded) ? rounded + 0 : numberOf({ digits, exponent });
}

export const plus = (a: number, b: number) => sum([a, b]);

export const minus = (a: number, b: number) => sum([a, -b]);

/** To 13 significant digits, but to no fewer than so many decimals. */
export const taken = (value: number, decimals = 4) =>
  Number.isFinite(value) ? numberOf(roundedAt(decimalOf(value), Math.min(leadingPower(value) - 12, -decimals))) : value;

export const round = (value: number, places: number) =>
  numberOf(roundedAt(decimalOf(taken(value, Math.max(4, places + 2))), -places)) + 0;
