// Values as files, devices and text functions spell them.

const NO_VALUE = /^(|null|nan|-|unavailable|unknown|n\/a|#n\/a|na|none)$/i;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export const isNoValue = (text: string): boolean => NO_VALUE.test(text);

/** Unlike `Number`, it takes neither empty text nor hexadecimal. */
export const isDecimal = (text: string): boolean => DECIMAL.test(text);
