// How a cell spells text that would not come back from a file as it is.

/** Text that a spreadsheet would run, that would be taken for no value, or that looks as if it were guarded already. */
const FORMULA = /^'*([=+\-@\t\r]|\s*((null|nan|-|unavailable|unknown)\s*)?$)/i;

export const guardFormula = (text: string): string => (FORMULA.test(text) ? `'${text}` : text);

const unguardFormula = (text: string): string => (text[0] === "'" && FORMULA.test(text) ? text.slice(1) : text);

/** The exact form of any text: an apostrophe, and then a JSON string. */
export const spellExactly = (text: string): string => `'${JSON.stringify(text)}`;

/** Undefined unless the cell is in the exact form. */
export function exactText(cell: string): string | undefined {
  try {
    return cell.startsWith(`'"`) && cell.endsWith('"') ? JSON.parse(cell.slice(1)) : undefined;
  } catch {
    return undefined;
  }
}

/** UTF-8 has no half of a surrogate pair, and a last carriage return would be taken for part of the line's end. */
const UNSAFE = /\p{Cs}|\r$/u;

export const spellText = (text: string): string =>
  UNSAFE.test(text) || exactText(text) !== undefined ? spellExactly(text) : guardFormula(text);

/** Spaces around an id are otherwise read as padding. */
export const spellId = (id: string): string => (id === id.trim() ? spellText(id) : spellExactly(id));

export const textOfCell = (cell: string): string => exactText(cell) ?? unguardFormula(cell);
