/** Kernels see only numbers, so text travels through a column as its number in a pool. Equal text, equal number. */
export class TextPool {
  private readonly texts: string[] = [];
  private readonly numbers = new Map<string, number>();
  /** Characters in the texts that were computed, not read. Whoever computes them keeps it. */
  computedLength = 0;
  /** The heap that its texts take. Whoever bounds that keeps it. */
  heapBytes = 0;

  numberOf(text: string): number {
    let number = this.numbers.get(text);
    if (number === undefined) {
      number = this.texts.push(text) - 1;
      this.numbers.set(text, number);
    }
    return number;
  }

  all(): readonly string[] {
    return this.texts;
  }

  textOf(number: number): string {
    return this.texts[number] as string;
  }
}
