/** A seeded source of whole numbers from 0 up to, but not including, a limit. */
export function seeded(seed: number) {
  let state = seed;
  return (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

export const listOf = <T>(length: number, item: (index: number) => T) => Array.from({ length }, (_, i) => item(i));
