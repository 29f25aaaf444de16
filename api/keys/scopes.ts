export const SCOPES = ["read", "write", "admin"] as const;

export type Scope = (typeof SCOPES)[number];

/** `write` does not include `read`, so that a key taken from a device reveals no data. */
export const grants = (held: readonly Scope[], needed: Scope): boolean =>
  held.includes(needed) || held.includes("admin");
