// The one check of keys, for every way into the server.
import type { Logger } from "pino";
import type { Database } from "../../db/connection/database.ts";
import { Refusal } from "../errors.ts";
import { openKeyring } from "./keyring.ts";
import { grants, type Scope } from "./scopes.ts";
import { hashOf, type Key, type KeyStore, keyStoreOn } from "./store.ts";

/** Whoever made a request or a connection. Each call judges their key anew, as it may since have been revoked. */
export interface Caller {
  /** Null while the server needs no key. */
  key(): Key | null;
  /** Refuses unless the key is valid and has these scopes. `action` begins the message. */
  require(action: string, ...scopes: readonly Scope[]): void;
  /** Calls `end` when the caller is no longer let in. Gives the function to call once the connection has closed. */
  watch(end: (refusal: Refusal) => void): () => void;
}

export interface Gate {
  keys: KeyStore;
  /** Refuses with `UNAUTHENTICATED`. Until there is a key, any or none will do, unless the caller `isRemote`. */
  admit(secret: string | undefined, isRemote?: boolean): Promise<Caller>;
  close(): Promise<void>;
}

export interface GateOptions {
  /** Others than this machine's users can reach the server, so it needs keys even before there is one. */
  isExposed: boolean;
  clock: () => number;
  log: Logger;
}

interface Claim {
  hash: string | undefined;
  isRemote: boolean;
}

// Each fits the 123 bytes in which a WebSocket says why it closes.
const NO_KEYS = "This server needs a key and has none yet. Make one with `headrace keys create --direct`.";
const MISSING = 'This server needs a key. Send "Authorization: Bearer KEY", or set HEADRACE_KEY for the command.';
const UNKNOWN = "The key is not one of this server's. Check that all of it was copied.";
const REVOKED = "The key has been revoked. Ask for a new one.";

export async function openGate(database: Database, { isExposed, clock, log }: GateOptions): Promise<Gate> {
  const watched = new Set<{ claim: Claim; end(refusal: Refusal): void }>();
  let isSweepDue = false;
  const keyring = await openKeyring(database, log, sweepSoon);
  if (isExposed && keyring.isEmpty()) log.warn(NO_KEYS);

  const find = ({ hash }: Claim) => (hash === undefined ? undefined : keyring.find(hash));

  function refusalOf(claim: Claim): Refusal | null {
    const refuse = (message: string) => new Refusal("UNAUTHENTICATED", message);
    if (keyring.isEmpty()) return isExposed || claim.isRemote ? refuse(NO_KEYS) : null;
    const key = find(claim);
    if (!key) return refuse(claim.hash === undefined ? MISSING : UNKNOWN);
    return key.revokedAt === null ? null : refuse(REVOKED);
  }

  /** Not at once, so that a socket which makes the first key still gets it. */
  function sweepSoon(): void {
    if (!isSweepDue) setImmediate(endRefused);
    isSweepDue = true;
  }

  function endRefused(): void {
    isSweepDue = false;
    for (const connection of watched) {
      const refusal = refusalOf(connection.claim);
      if (refusal && watched.delete(connection)) connection.end(refusal);
    }
  }

  function validKey(claim: Claim): Key | null {
    const refusal = refusalOf(claim);
    if (refusal) throw refusal;
    return find(claim) ?? null;
  }

  const callerWith = (claim: Claim): Caller => ({
    key: () => validKey(claim),
    require(action, ...scopes) {
      const key = validKey(claim);
      const lacking = key && scopes.find((scope) => !grants(key.scopes, scope));
      if (!lacking) return;
      const held = `The key "${key.name}" has only ${key.scopes.join(" and ")}.`;
      throw new Refusal("FORBIDDEN", `${action} needs a key with the scope ${lacking}. ${held}`, { scope: lacking });
    },
    watch(end) {
      const connection = { claim, end };
      watched.add(connection);
      if (refusalOf(claim)) sweepSoon();
      return () => void watched.delete(connection);
    },
  });

  return {
    keys: keyStoreOn(database, clock, keyring.take),
    async admit(secret, isRemote = false) {
      const claim = { hash: secret ? hashOf(secret) : undefined, isRemote };
      // Another server may have made it a moment ago.
      if (secret && !find(claim) && refusalOf(claim)) await keyring.catchUp();
      validKey(claim);
      return callerWith(claim);
    },
    close: keyring.close,
  };
}
