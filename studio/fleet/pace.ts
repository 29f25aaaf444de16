// How often the views of the whole fleet read again. They do not subscribe, as a fleet may change a million streams at once.
export const SLOWLY = { everyMs: 5000 };
export const BRISKLY = { everyMs: 1500 };
