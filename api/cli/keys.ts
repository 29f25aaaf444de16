import { existsSync } from "node:fs";
import Papa from "papaparse";
import { connect } from "../client/client.ts";
import { guardFormula } from "../client/spreadsheet.ts";
import { Refusal } from "../errors.ts";
import type { Scope } from "../keys/scopes.ts";
import type { Key, KeyStore } from "../keys/store.ts";

interface Place {
  url: string;
  direct?: boolean;
  data?: string;
}

interface Answered {
  id: string;
  name: string;
  scopes: string[];
  createdAt: string;
  revokedAt: string | null;
}

const KEY = "id name scopes createdAt revokedAt";

const keyIn = ({ scopes, createdAt, revokedAt, ...names }: Answered): Key => ({
  ...names,
  scopes: scopes.map((scope) => scope.toLowerCase() as Scope),
  createdAt: Date.parse(createdAt),
  revokedAt: revokedAt === null ? null : Date.parse(revokedAt),
});

function keysAt(url: string): KeyStore {
  const { call } = connect(url);
  return {
    async create(name, scopes) {
      const { keyCreate } = await call<{ keyCreate: { key: Answered; secret: string } }>(
        `mutation ($name: String!, $scopes: [Scope!]!) { keyCreate(name: $name, scopes: $scopes) { secret key { ${KEY} } } }`,
        { name, scopes: scopes.map((scope) => scope.toUpperCase()) },
      );
      return { key: keyIn(keyCreate.key), secret: keyCreate.secret };
    },
    list: async () => (await call<{ keys: Answered[] }>(`{ keys { ${KEY} } }`)).keys.map(keyIn),
    async revoke(id) {
      const query = `mutation ($id: String!) { keyRevoke(id: $id) { key { ${KEY} } } }`;
      return keyIn((await call<{ keyRevoke: { key: Answered } }>(query, { id })).keyRevoke.key);
    },
  };
}

/** Whoever can open the database needs no key: that is the way to the first one, and back in after losing them. */
async function withKeys(place: Place, work: (keys: KeyStore) => Promise<void>, mayCreate = false): Promise<void> {
  if (!place.direct && place.data === undefined) return work(keysAt(place.url));
  const [{ explainFailure, storageOf }, { openStorage }, { keyStoreOn }] = await Promise.all([
    import("./serve.ts"),
    import("../../db/connection/open.ts"),
    import("../keys/store.ts"),
  ]);
  const storage = storageOf(place.data);
  if ("folder" in storage && !existsSync(storage.folder)) {
    if (!mayCreate)
      throw new Refusal("NOT_FOUND", `There is no folder ${storage.folder}. Name the server's with --data.`);
    console.error(`Making a new database in ${storage.folder}. For another, give --data or set DATABASE_URL.`);
  }
  const database = await openStorage(storage).catch(explainFailure("open", storage));
  await work(keyStoreOn(database, Date.now)).finally(database.close);
}

/** Only the secret goes to standard output, so that a shell can capture it. */
export function createKey(name: string, { scope, ...place }: Place & { scope: Scope[] }): Promise<void> {
  async function create(keys: KeyStore): Promise<void> {
    const isFirst = (await keys.list()).length === 0;
    const { key, secret } = await keys.create(name, scope);
    console.log(secret);
    console.error(`Made the key ${key.id} (${key.scopes.join(", ")}). Keep it now: it cannot be shown again.`);
    if (!isFirst) return;
    console.error("From now on every request needs a key. The command takes it from HEADRACE_KEY.");
    if (!scope.includes("admin")) console.error("This one cannot make others: for that, add --direct.");
  }
  return withKeys(place, create, true);
}

export const listKeys = (place: Place): Promise<void> =>
  withKeys(place, async (keys) => {
    const stamp = (time: number | null) => (time === null ? "" : new Date(time).toISOString());
    const rows = (await keys.list()).map(({ id, name, scopes, createdAt, revokedAt }) => [
      id,
      guardFormula(name),
      scopes.join(" "),
      stamp(createdAt),
      stamp(revokedAt),
    ]);
    const headings = ["id", "name", "scopes", "created", "revoked"];
    console.log(Papa.unparse([headings, ...rows], { newline: "\n" }));
  });

export const revokeKey = (id: string, place: Place): Promise<void> =>
  withKeys(place, async (keys) => {
    const { name } = await keys.revoke(id);
    console.log(`Revoked the key ${id} (${name}).`);
  });
