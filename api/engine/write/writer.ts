import { setTimeout } from "node:timers/promises";
import { RESTRUCTURING, WRITING } from "../../../db/connection/openings.ts";
import { Outage } from "../../../db/connection/outage.ts";
import { cite, Refusal } from "../../errors.ts";
import { MAX_SAMPLES_PER_WRITE } from "../../limits.ts";
import type { ChangeSet } from "../invalidate/change-sets.ts";
import type { Context, Transact } from "../model/context.ts";
import type { RowsInput, WriteResult } from "../model/nouns.ts";
import { lostRace } from "../storage/races.ts";
import type { Write } from "./check.ts";
import { countOfRows } from "./rows.ts";
import { storeWrites } from "./write.ts";

const ATTEMPTS = 30;

/** A slow write would lose every race with quick ones to the same packs of heads, so this attempt holds off all others. */
const EXCLUSIVE_ATTEMPT = 6;

/** Refuses a write that is too large. */
export function countOfWrite(write: readonly { values: readonly unknown[] }[] | RowsInput): number {
  const samples = "columns" in write ? countOfRows(write) : write.reduce((sum, { values }) => sum + values.length, 0);
  if (samples <= MAX_SAMPLES_PER_WRITE) return samples;
  throw new Refusal(
    "LIMIT_EXCEEDED",
    `${samples} samples are more than ${cite({ MAX_SAMPLES_PER_WRITE })}; split the write`,
  );
}

interface Written {
  result: WriteResult;
  /** Of the whole commit, as far as some definition reads them. */
  changes: readonly ChangeSet[];
}

interface Waiting extends Write {
  count: number;
  resolve(written: Written): void;
  reject(error: unknown): void;
}

export interface Writer {
  /** Writes that arrive while one is being stored share the next commit. */
  write(write: Write): Promise<Written>;
  /** Runs other work on written streams in its turn. It may be run more than once. */
  inTurn<T>(work: (context: Context) => Promise<T>): Promise<T>;
  idle(): Promise<unknown>;
}

/** This server's writes take turns, so they only ever race with another server's. */
export function createWriter(transact: Transact): Writer {
  let lastTurn: Promise<unknown> = Promise.resolve();
  let gathering: { writes: Waiting[]; samples: number } | null = null;

  function takeTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = lastTurn.then(work);
    lastTurn = turn.catch(() => {});
    return turn;
  }

  async function retrying<T>(work: (context: Context) => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await transact(attempt === EXCLUSIVE_ATTEMPT ? RESTRUCTURING : WRITING, work);
      } catch (error) {
        if (attempt === ATTEMPTS || !lostRace(error)) throw error;
        await setTimeout(Math.random() * attempt ** 2);
      }
    }
  }

  async function commit(writes: readonly Waiting[]): Promise<void> {
    try {
      const { refusals, overwrites, changes } = await retrying((context) => storeWrites(context, writes));
      for (const [i, write] of writes.entries()) {
        if (refusals.has(i)) write.reject(refusals.get(i));
        else write.resolve({ result: { count: write.count, overwritten: overwrites.get(i) }, changes });
      }
    } catch (error) {
      // One damaged stream must not fail the writes that happened to share its commit.
      if (writes.length > 1 && !(error instanceof Outage)) for (const write of writes) await commit([write]);
      else for (const write of writes) write.reject(error);
    }
  }

  function gather(write: Waiting): void {
    if (!gathering || gathering.samples + write.count > MAX_SAMPLES_PER_WRITE) {
      const batch = { writes: [], samples: 0 };
      gathering = batch;
      takeTurn(() => {
        if (gathering === batch) gathering = null;
        return commit(batch.writes);
      });
    }
    gathering.writes.push(write);
    gathering.samples += write.count;
  }

  return {
    async write({ samples, isSpelled, makeRoom }) {
      const count = countOfWrite(samples);
      return new Promise((resolve, reject) => gather({ samples, isSpelled, makeRoom, count, resolve, reject }));
    },
    inTurn(work) {
      gathering = null;
      return takeTurn(() => retrying(work));
    },
    idle: () => lastTurn,
  };
}
