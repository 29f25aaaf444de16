/** Text that a spreadsheet would run, that would be taken for no value, or that looks as if it were guarded already. */
const FORMULA = /^'*([=+\-@\t\r]|\s*(null|nan|-|unavailable|unknown)?\s*$)/i;

export const guardFormula = (text: string): string => (FORMULA.test(text) ? `'${text}` : text);

export const unguardFormula = (text: string): string => (text[0] === "'" && FORMULA.test(text) ? text.slice(1) : text);
