const PAGE_KEYS = 1024;

export const ABSENT = -1;

/** A map from components' keys to positions. Keys are given out in order, so pages of them serve in place of hashing. */
export class KeyIndex {
  private readonly pages: (Int32Array | undefined)[] = [];
  bytes = 0;

  get(key: number): number {
    const number = Math.floor(key / PAGE_KEYS);
    const page = this.pages[number];
    return page === undefined ? ABSENT : (page[key - number * PAGE_KEYS] as number) - 1;
  }

  set(key: number, position: number): void {
    const number = Math.floor(key / PAGE_KEYS);
    let page = this.pages[number];
    if (page === undefined) {
      page = new Int32Array(PAGE_KEYS);
      this.pages[number] = page;
      this.bytes += page.byteLength;
    }
    page[key - number * PAGE_KEYS] = position + 1;
  }
}

/** The distinct keys, ascending. They are given back as they are if they ascend already. */
export function distinctKeys(keys: Float64Array): Float64Array {
  let ascending = 1;
  while (ascending < keys.length && (keys[ascending - 1] as number) < (keys[ascending] as number)) ascending++;
  if (ascending >= keys.length) return keys;
  const sorted = keys.toSorted();
  let count = 1;
  for (let i = 1; i < sorted.length; i++) if (sorted[i] !== sorted[count - 1]) sorted[count++] = sorted[i] as number;
  return sorted.subarray(0, count);
}

/** The cells, or a longer copy if they are fewer than `length`. */
export function withRoom(cells: Float64Array, length: number): Float64Array {
  if (length <= cells.length) return cells;
  const longer = new Float64Array(Math.max(length, 2 * cells.length));
  longer.set(cells);
  return longer;
}
