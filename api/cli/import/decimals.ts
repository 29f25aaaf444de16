// Decimal marks and thousands separators.
import { Refusal } from "../../errors.ts";
import type { DecimalMark } from "./options.ts";

const EITHER = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
const GROUPED = {
  point: /^[+-]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?$/,
  comma: /^[+-]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d*)?$/,
};
const PLAIN = { point: /^[+-]?\d*\.\d+(e[+-]?\d+)?$/i, comma: /^[+-]?\d*,\d+(e[+-]?\d+)?$/i };

/** Null if the cell has no mark, and "open" if its mark may as well separate thousands. */
export function decimalMarkShownBy(cell: string): DecimalMark | "open" | null {
  const text = cell.trim();
  if (!/[.,]/.test(text)) return null;
  if (EITHER.test(text)) return "open";
  return (["point", "comma"] as const).find((mark) => PLAIN[mark].test(text) || GROUPED[mark].test(text)) ?? null;
}

/** Spells a number as 1234.5. What is no number is left for the stream's type to refuse. */
export function plainNumber(cell: string, mark: DecimalMark | undefined): string {
  const text = cell.trim().replace("−", "-");
  if (mark && GROUPED[mark].test(text)) {
    return text.replace(mark === "point" ? /[,'’\s]/g : /[.'’\s]/g, "").replace(",", ".");
  }
  const shown = decimalMarkShownBy(text);
  if (shown === null) return text.replace(/(?<=^[+-]?\d{1,3}(\s\d{3})*)\s(?=\d{3}(\s|$))/g, "");
  if (mark && PLAIN[mark].test(text)) return text.replace(",", ".");
  const cause = mark ? `is not a number with a decimal ${mark}, as others are` : "could be two different numbers";
  throw new Refusal("BAD_VALUE", `"${text}" ${cause}. Name the mark with --decimal point or --decimal comma.`);
}
