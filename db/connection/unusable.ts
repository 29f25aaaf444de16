/** A database that cannot be opened as it is. The message tells whoever starts the server what to do. */
export class UnusableDatabase extends Error {}
