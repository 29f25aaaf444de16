// Keys in the database, which holds only their hashes.
import { hash, randomBytes } from "node:crypto";
import type { Database } from "../../db/connection/database.ts";
import { READING } from "../../db/connection/openings.ts";
import { CHANGING_KEYS, insertKey, type KeyRow, keysChangedAfter, markRevoked } from "../../db/queries/keys.ts";
import { Refusal } from "../errors.ts";
import { MAX_KEY_NAME_LENGTH } from "../limits.ts";
import { KEY_PREFIX, withoutKeys } from "./redact.ts";
import { SCOPES, type Scope } from "./scopes.ts";

export interface Key {
  id: string;
  name: string;
  scopes: Scope[];
  createdAt: number;
  revokedAt: number | null;
}

export interface KeyStore {
  /** The secret cannot be had again. */
  create(name: string, scopes: readonly Scope[]): Promise<{ key: Key; secret: string }>;
  /** The oldest first, with those that are revoked. */
  list(): Promise<Key[]>;
  revoke(id: string): Promise<Key>;
}

/** A secret is 192 random bits, so a slow hash would add nothing. */
export const hashOf = (secret: string): string => hash("sha256", secret);

export function keyOf({ id, name, scopes, createdAt, revokedAt }: KeyRow): Key {
  return { id, name, scopes: SCOPES.filter((scope) => scopes.split(" ").includes(scope)), createdAt, revokedAt };
}

function checkName(name: string): void {
  const isPlain = !/[\p{Cc}\p{Cs}]/u.test(name) && withoutKeys(name) === name;
  if (isPlain && name.trim() !== "" && name.length <= MAX_KEY_NAME_LENGTH) return;
  const rule = `1 to ${MAX_KEY_NAME_LENGTH} characters on one line`;
  throw new Refusal("BAD_VALUE", `A key's name says who or what uses it, in ${rule}. It cannot hold a key.`);
}

/** `onChange` is given each row once it is committed. */
export function keyStoreOn(database: Database, clock: () => number, onChange?: (row: KeyRow) => void): KeyStore {
  function changed(id: string, [row]: KeyRow[]): Key {
    if (!row) throw new Refusal("NOT_FOUND", `No key has the id "${id}". \`headrace keys list\` shows the ids.`);
    onChange?.(row);
    return keyOf(row);
  }
  return {
    async create(name, scopes) {
      checkName(name);
      if (scopes.length === 0) throw new Refusal("BAD_VALUE", `Give a key one or more of ${SCOPES.join(", ")}.`);
      const [id, secret] = [randomBytes(6).toString("hex"), KEY_PREFIX + randomBytes(24).toString("hex")];
      const row = { id, hash: hashOf(secret), name, scopes: [...new Set(scopes)].join(" "), createdAt: clock() };
      return { key: changed(id, await database.transaction(CHANGING_KEYS, (tx) => insertKey(tx, row))), secret };
    },
    async list() {
      const rows = await database.transaction(READING, (tx) => keysChangedAfter(tx, 0));
      return rows.map(keyOf).sort((one, other) => one.createdAt - other.createdAt);
    },
    async revoke(id) {
      if (!/^[0-9a-f]{12}$/.test(id)) return changed(id.slice(0, 60), []);
      return changed(id, await database.transaction(CHANGING_KEYS, (tx) => markRevoked(tx, id, clock())));
    },
  };
}
