// Reads ahead, only as far as it must, for a date that shows the order and a number that shows the decimal mark.
import { decimalMarkShownBy } from "./decimals.ts";
import type { DateOrder, DecimalMark, ImportOptions } from "./options.ts";
import { readRows } from "./rows.ts";
import type { Source } from "./source.ts";
import { dateOrderShownBy } from "./spellings.ts";
import type { Table } from "./table.ts";

export interface Conventions {
  dateOrder: DateOrder | undefined;
  decimal: DecimalMark | undefined;
}

export async function survey(
  source: Source,
  table: Table,
  columns: { dates: number[]; numbers: number[] },
  { dateOrder, decimal }: ImportOptions,
): Promise<Conventions> {
  const { delimiter } = table;
  let isOrderOpen = false;
  // Between commas, a decimal comma is rare enough not to read a whole file for.
  let isMarkOpen = delimiter !== "," && columns.numbers.length > 0;
  let hasOpenComma = false;

  function look(cells: string[]): void {
    for (const at of dateOrder ? [] : columns.dates) {
      const shown = dateOrderShownBy(cells[at] ?? "");
      if (shown === "open") isOrderOpen = true;
      else dateOrder ??= shown ?? undefined;
    }
    for (const at of decimal ? [] : columns.numbers) {
      const shown = decimalMarkShownBy(cells[at] ?? "");
      if (shown !== "open") decimal ??= shown ?? undefined;
      else if (cells[at]?.includes(",")) hasOpenComma = isMarkOpen = true;
    }
  }
  const isDone = () => (dateOrder || !isOrderOpen) && (decimal || !isMarkOpen);

  async function* textUntilDone(): AsyncGenerator<string> {
    for await (const piece of source.text()) {
      if (isDone()) return;
      yield piece;
    }
  }

  table.sample.slice(0, table.sample.length > 100 ? -1 : undefined).forEach(look);
  if (!isDone()) {
    await readRows(source.name, look, { ...table, text: textUntilDone() }).catch((error) => {
      // Stopping early may cut a quoted cell in two.
      if (!isDone()) throw error;
    });
  }
  // A title such as "From 03/30/2025" is written by the same program as the rows.
  for (const cell of isOrderOpen ? table.titles.flat() : []) {
    const shown = dateOrderShownBy(cell);
    if (shown !== "open") dateOrder ??= shown ?? undefined;
  }
  // Semicolons suggest a country where 1.234 is over a thousand.
  return { dateOrder, decimal: decimal ?? (hasOpenComma || delimiter === ";" ? undefined : "point") };
}
