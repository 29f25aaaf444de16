// Loads and stores packs of heads. A pack that this thread has seen is not sent to it again while its stamp is the same.
import { LRUCache } from "lru-cache";
import type { Transaction } from "../../../db/connection/database.ts";
import {
  deletePacks,
  type Pack,
  type PackKey,
  type PackSummary,
  selectPacks,
  upsertPacks,
} from "../../../db/queries/packs.ts";
import { PACK_CACHE_BYTES } from "../../limits.ts";

/** Another transaction changed a stream first. */
export class Conflict extends Error {
  constructor(message = "another transaction changed a stream first") {
    super(message);
  }
}

/** What a pack's objects take beside its bytes. */
const OVERHEAD_BYTES = 300;
const NO_BYTES = new Uint8Array(0);

const sizeOf = ({ data, notes }: Pack) => OVERHEAD_BYTES + data.length + (notes?.length ?? 0);
const nameOf = ({ column, pack }: PackKey) => `${column} ${pack}`;

/** Stamps are random, so an entry that was rolled back, or is from another database, matches no row. */
const cache = new LRUCache<string, Pack>({ maxSize: PACK_CACHE_BYTES, sizeCalculation: sizeOf });

/** The packs as one transaction last saw or left them, which lets it store a head without reading its pack again. */
class Seen {
  private readonly packs = new Map<string, Pack>();
  private bytes = 0;
  /** How often the transaction has changed packs, and how often it has forgotten them. */
  changes = 0;
  forgettings = 0;
  /** Set while a change has statements yet to start. Later changes wait for it. */
  pending: Promise<unknown> | null = null;
  /** What loads wait for. */
  readonly holds = new Set<Promise<unknown>>();

  get(key: PackKey): Pack | undefined {
    return this.packs.get(nameOf(key));
  }

  keep(packs: readonly Pack[]): void {
    if (this.bytes > PACK_CACHE_BYTES) this.forget();
    for (const pack of packs) {
      const name = nameOf(pack);
      const old = this.packs.get(name);
      this.bytes += sizeOf(pack) - (old ? sizeOf(old) : 0);
      this.packs.set(name, pack);
    }
  }

  forget(): void {
    this.packs.clear();
    this.bytes = 0;
    this.forgettings++;
  }
}

const seenByTransaction = new WeakMap<Transaction, Seen>();

function seenBy(tx: Transaction): Seen {
  const seen = seenByTransaction.get(tx) ?? new Seen();
  seenByTransaction.set(tx, seen);
  return seen;
}

const unstored = ({ column, pack }: PackKey): Pack => ({
  column,
  pack,
  version: 0,
  stamp: 0,
  data: NO_BYTES,
  notes: null,
});

async function fetchPacks(tx: Transaction, seen: Seen, keys: readonly PackKey[]): Promise<Pack[]> {
  const packs = keys.map(unstored);
  if (keys.length === 0) return packs;
  const known = packs.map((pack) => cache.get(nameOf(pack)) ?? pack);
  const { changes, forgettings } = seen;
  for (const { n, version, stamp, data, notes } of await selectPacks(tx, known)) {
    const old = known[n - 1] as Pack;
    const pack = data ? { column: old.column, pack: old.pack, version, stamp, data, notes } : old;
    if (data) cache.set(nameOf(pack), pack);
    packs[n - 1] = pack;
  }
  // A change that was started meanwhile is newer than these rows.
  if (seen.forgettings === forgettings)
    seen.keep(seen.changes === changes ? packs : packs.filter((pack) => !seen.get(pack)));
  return packs;
}

/** In the order given. A pack that has never been stored has no bytes. */
export async function loadPacks(tx: Transaction, keys: readonly PackKey[]): Promise<Pack[]> {
  const seen = seenBy(tx);
  while (seen.holds.size > 0) await Promise.all(seen.holds);
  return fetchPacks(tx, seen, keys);
}

/** The packs as the transaction has them now, if that is known without asking the database. */
export function packsAtHand(tx: Transaction, keys: readonly PackKey[]): Pack[] | null {
  const seen = seenBy(tx);
  const packs = keys.flatMap((key) => seen.get(key) ?? []);
  return packs.length === keys.length && !seen.pending ? packs : null;
}

/** Stores the next versions of packs, in the order of their keys, and deletes those without bytes. */
export async function storePacks(tx: Transaction, packs: readonly (Pack & PackSummary)[]): Promise<void> {
  if (packs.length === 0) return;
  const seen = seenBy(tx);
  const kept = packs.filter(({ data }) => data.length > 0);
  const emptied = packs.filter(({ data }) => data.length === 0).map(unstored);
  seen.changes++;
  seen.keep([...kept, ...emptied]);
  for (const pack of kept) cache.set(nameOf(pack), pack);
  await Promise.all([upsertPacks(tx, kept), deletePacks(tx, emptied)]);
}

/** Makes loads that are started from now on wait for `work`, which has statements yet to start. */
export function holdLoadsFor(tx: Transaction, work: Promise<unknown>): Promise<unknown> {
  const { holds } = seenBy(tx);
  const release = () => holds.delete(hold);
  const hold: Promise<unknown> = work.then(release, release);
  holds.add(hold);
  return hold;
}

/** Stores what `change` makes of the packs, which are loaded first unless they are at hand. */
export function changePacks(
  tx: Transaction,
  keys: readonly PackKey[],
  change: (packs: Pack[]) => (Pack & PackSummary)[],
): Promise<void> {
  const packs = packsAtHand(tx, keys);
  if (packs) return storePacks(tx, change(packs));
  const seen = seenBy(tx);
  const storing = Promise.resolve(seen.pending).then(async () =>
    storePacks(tx, change(await fetchPacks(tx, seen, keys))),
  );
  const pending = holdLoadsFor(tx, storing).then(() => {
    if (seen.pending === pending) seen.pending = null;
  });
  seen.pending = pending;
  return storing;
}

/** For after a statement that has deleted packs by itself. */
export const forgetSeenPacks = (tx: Transaction): void => seenBy(tx).forget();

/** Makes the next loads read what the database holds. */
export const clearPackCache = (): void => cache.clear();
