// Loads, saves and removes the heads of any streams, as an object each.
import { HEAD, HEAD_CELLS } from "../../../core-wasm/heads.ts";
import { inCore, scratch } from "../../../core-wasm/host.ts";
import type { Transaction } from "../../../db/connection/database.ts";
import { copyHead, type Head } from "../../../db/queries/heads.ts";
import { type Pack, type PackKey, packOf } from "../../../db/queries/packs.ts";
import type { StreamKey } from "../../../db/queries/statements.ts";
import { HeadTable } from "./head-table.ts";
import { changePacks, loadPacks, packsAtHand } from "./packs.ts";

/** Bounds the bytes of one statement, when streams lie so far apart that each brings a pack of its own. */
const PACKS_AT_ONCE = 1024;

/** Some streams of a list that share a pack. */
interface Group extends PackKey {
  /** Ascending and distinct. */
  components: number[];
  /** Their positions in the list. */
  positions: number[];
}

/** In the order of the packs' keys, so that rival transactions lock them in the same order. */
function pagesOfGroups(streams: readonly StreamKey[]): Group[][] {
  const at = (position: number) => streams[position] as StreamKey;
  const order = streams
    .map((_, i) => i)
    .sort((a, b) => at(a).column - at(b).column || at(a).component - at(b).component);
  const pages: Group[][] = [];
  let group: Group | undefined;
  for (const position of order) {
    const { column, component } = at(position);
    if (group?.column !== column || group.pack !== packOf(component)) {
      group = { column, pack: packOf(component), components: [], positions: [] };
      if ((pages.at(-1)?.length ?? PACKS_AT_ONCE) === PACKS_AT_ONCE) pages.push([]);
      pages.at(-1)?.push(group);
    }
    if (group.components.at(-1) !== component) group.components.push(component);
    group.positions.push(position);
  }
  return pages;
}

const withTable = <T>({ column, components }: Group, pack: Pack, work: (table: HeadTable) => T): T =>
  scratch(() => work(new HeadTable(column, inCore(components), [pack])));

async function headsFrom(load: (keys: PackKey[]) => Promise<Pack[]>, streams: readonly StreamKey[]): Promise<Head[]> {
  const heads = new Array<Head>(streams.length);
  for (const groups of pagesOfGroups(streams)) {
    const packs = await load(groups);
    groups.forEach((group, i) => {
      withTable(group, packs[i] as Pack, (table) => {
        for (const position of group.positions)
          heads[position] = table.headAt(table.indexOf(streams[position] as StreamKey));
      });
    });
  }
  return heads;
}

/** In the order given, with an empty head for a stream that has never been stored. */
export const loadHeads = (tx: Transaction, streams: readonly StreamKey[]): Promise<Head[]> =>
  headsFrom((keys) => loadPacks(tx, keys), streams);

/** As `loadHeads`, without a round trip if the transaction, which must have one snapshot, has loaded their packs. */
export const reloadHeads = (tx: Transaction, streams: readonly StreamKey[]): Promise<Head[]> =>
  headsFrom(async (keys) => packsAtHand(tx, keys) ?? loadPacks(tx, keys), streams);

/** Stores each pack again, after `change` has been called for each of its streams. */
async function changeHeads<Stream extends StreamKey>(
  tx: Transaction,
  streams: readonly Stream[],
  isRemoval: boolean,
  change: (table: HeadTable, index: number, stream: Stream) => void,
): Promise<void> {
  const repack = (group: Group, pack: Pack) =>
    withTable(group, pack, (table) => {
      for (const position of group.positions) {
        const stream = streams[position] as Stream;
        change(table, table.indexOf(stream), stream);
      }
      return table.changedPacks().map((changed) => table.repack(changed, pack, isRemoval));
    });
  await Promise.all(
    pagesOfGroups(streams).map(async (groups) =>
      changePacks(tx, groups, (packs) => groups.flatMap((group, i) => repack(group, packs[i] as Pack))),
    ),
  );
}

/** Advances each head's version. It loses the race if another transaction changed one of their packs first. */
export const saveHeads = (tx: Transaction, heads: readonly Head[]): Promise<void> =>
  changeHeads(tx, heads.map(copyHead), false, (table, index, head) => table.put(index, head));

/** The caller holds off all other writers. */
export const removeHeads = (tx: Transaction, streams: readonly StreamKey[]): Promise<void> =>
  changeHeads(tx, streams, true, ({ cells }, index) => {
    cells[index * HEAD_CELLS + HEAD.isChanged] = Number(cells[index * HEAD_CELLS + HEAD.version] !== 0);
  });
