/** What every key begins with, so that one can be recognised wherever it turns up. */
export const KEY_PREFIX = "hrk_";

/** Also the start of one, as messages shorten what they quote. */
const KEYS = new RegExp(`${KEY_PREFIX}[0-9a-f]{6,}`, "gi");

export const withoutKeys = (text: string): string => text.replace(KEYS, "[a key]");
