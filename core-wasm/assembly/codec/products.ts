// Finds runs of a decimal times one factor, such as readings times a rate. They take no more bits than the readings.
import { greatestCommonDivisor, numberAt } from "./columns";
import { decimalDivisor, isSampleExact, sample, sampleCount, takeSample } from "./divisors";
import { matchProducts } from "./scaled";

/** A shorter run does not pay for its segment's header, and may match by chance. */
export const SHORTEST_PRODUCT_RUN = 32;

const HEAD_SAMPLE_SIZE = 8;

/** What `findProducts` found: each value is `integer / productDivisor * productFactor`. */
export let productDivisor: f64 = 1;
export let productFactor: f64 = 1;

/** The length of the run of products that the values start with, or 0. */
export function findProducts(values: usize, count: i32): i32 {
  if (count < SHORTEST_PRODUCT_RUN) return 0;
  takeSample(values, SHORTEST_PRODUCT_RUN, 1, HEAD_SAMPLE_SIZE);
  const divisor = sampleCount === HEAD_SAMPLE_SIZE ? decimalDivisor() : 0;
  if (divisor === 0) return 0;
  let digits: f64 = 0;
  for (let index = 0; index < sampleCount && digits !== 1; index++) {
    digits = greatestCommonDivisor(digits, nearest(numberAt(sample, index) * divisor));
  }
  if (digits === 0 || (digits === 1 && isSampleExact(divisor))) return 0;
  // The common digits are the factor's. Only the right split of the decimal places between the two rounds alike.
  for (productDivisor = 1; productDivisor <= divisor; productDivisor *= 10) {
    productFactor = digits / (divisor / productDivisor);
    const length = matchProducts(values, count, productDivisor, productFactor);
    if (length >= SHORTEST_PRODUCT_RUN) return length;
  }
  return 0;
}
