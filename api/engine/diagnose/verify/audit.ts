// Decodes every stored chunk of a column's streams, and holds them against their heads.

import { DamagedChunk } from "../../../../core-wasm/codec.ts";
import { scratch } from "../../../../core-wasm/host.ts";
import { type Chunk, loadChunks } from "../../../../db/queries/chunks.ts";
import type { ComponentRow } from "../../../../db/queries/components.ts";
import type { Head } from "../../../../db/queries/heads.ts";
import type { Column } from "../../../language/definitions.ts";
import type { Context } from "../../model/context.ts";
import { faultColumn } from "../../model/faults.ts";
import { Damage } from "../../storage/damage.ts";
import { loadHeads } from "../../storage/heads.ts";
import { clearPackCache } from "../../storage/packs.ts";
import { decode } from "../../storage/typed-chunks.ts";
import { hiddenCauses } from "../status/notices.ts";
import { type Finding, nothingVerified, type Step, streamName } from "./findings.ts";

const CHUNKS_PER_STEP = 512;

export interface Audit {
  component: ComponentRow;
  /** The column's own id, or that of one of its hidden streams of faults. */
  stored: number;
  /** Null before the first step. */
  seen: Seen | null;
}

interface Seen {
  /** The head's, while the chunks were read. Null once they cannot be expected to add up. */
  stamp: number | null;
  count: number;
  first: number;
  last: number;
  /** When the last chunk began. */
  lastStart: number;
}

type Report = (message: string, range: Finding["range"]) => void;

function addChunk(seen: Seen, chunk: Chunk, report: Report): void {
  let problem: string | null = null;
  try {
    scratch(() => {
      const { times } = decode([chunk]);
      if (times[0] !== chunk.first || times.at(-1) !== chunk.last)
        problem = "A chunk is filed under other times than it holds.";
      else if (chunk.first <= seen.last && seen.stamp !== null) problem = "A chunk overlaps the one before it.";
      seen.count += times.length;
    });
  } catch (error) {
    if (!(error instanceof Damage || error instanceof DamagedChunk)) throw error;
    problem = error.message;
  }
  Object.assign(seen, { first: Math.min(seen.first, chunk.first), last: chunk.last, lastStart: chunk.first });
  if (problem === null) return;
  report(problem, { from: chunk.first, to: chunk.last + 1 });
  seen.stamp = null;
}

function finish(seen: Seen, head: Head, report: Report): void {
  if (head.tail) addChunk(seen, { first: head.tailFrom, last: head.last, data: head.tail }, report);
  if (seen.stamp === null || (seen.count === head.count && seen.first === head.first && seen.last === head.last))
    return;
  const range = { from: Math.min(seen.first, head.first), to: Math.max(seen.last, head.last) + 1 };
  const message = `Its chunks, with ${seen.count} samples, are not those that its head describes, with ${head.count}.`;
  report(message, range.from < range.to ? range : null);
}

/** Asks for as many chunks as the heads suggest, for as many streams as fit in a step. */
function requestsFor({ sizes }: Context, audits: readonly Audit[], heads: readonly Head[]) {
  let room = CHUNKS_PER_STEP;
  return heads.flatMap(({ component, column, count }, i) => {
    if (room <= 0) return [];
    const seen = audits[i]?.seen;
    const limit = seen ? CHUNKS_PER_STEP : Math.min(CHUNKS_PER_STEP, 2 + Math.max(0, Math.ceil(count / sizes.chunk)));
    room -= limit;
    return { component, column, from: seen ? seen.lastStart + 1 : -Infinity, to: Infinity, limit };
  });
}

export async function auditStep(context: Context, column: Column, audits: readonly Audit[]): Promise<Step<Audit>> {
  // The cache would hide what has become of the stored bytes.
  clearPackCache();
  const heads = await loadHeads(
    context.tx,
    audits.map(({ component, stored }) => ({ component: component.key, column: stored })),
  );
  const requests = requestsFor(context, audits, heads);
  const loaded = await loadChunks(context.tx, requests);
  const verified = nothingVerified();
  const rest: Audit[] = [];
  for (const [i, { from, limit }] of requests.entries()) {
    const [audit, head, chunks] = [audits[i] as Audit, heads[i] as Head, loaded[i] ?? []];
    const stream = streamName(column, audit.component);
    const report: Report = (message, range) => verified.findings.push({ kind: "DAMAGED", stream, range, message });
    const seen = { stamp: head.stamp, count: 0, first: Infinity, last: -Infinity, lastStart: -Infinity, ...audit.seen };
    if (seen.stamp !== head.stamp) Object.assign(seen, { stamp: null });
    const unseen = chunks.filter(({ first }) => first >= from);
    for (const chunk of unseen) addChunk(seen, chunk, report);
    verified.chunks += unseen.length;
    if (chunks.length === limit) {
      rest.push({ ...audit, seen });
      continue;
    }
    finish(seen, head, report);
    if (head.tail) verified.chunks++;
    for (const cause of audit.stored === column.id ? hiddenCauses(context.catalog, column, head) : []) {
      rest.push({ ...audit, stored: faultColumn(column.id, cause), seen: null });
    }
  }
  return { verified, rest: [...rest, ...audits.slice(requests.length)] };
}
