// A head's progress and state are cells where those can say all. Otherwise its pack keeps both as text: its notes.
import { HEAD } from "../../../core-wasm/heads.ts";
import type { Head } from "../../../db/queries/heads.ts";
import { markOf } from "../../../db/queries/marks.ts";
import { PACK_HEADS } from "../../../db/queries/packs.ts";
import type { Progress } from "../model/progress.ts";

export type Notes = Pick<Head, "progress" | "state">;

/** By the head's position in its pack. */
export type PackNotes = Record<number, Notes>;

const NOTHING: Notes = { progress: null, state: null };
const WAITING: Notes = { progress: null, state: "WAITING" };

export const readNotes = (text: string | null): PackNotes => (text === null ? {} : JSON.parse(text));

/** `waiting` has a bit for each head without notes that waits. */
export function writeNotes(notes: PackNotes | null, waiting: number): { notes: string | null; marks: string | null } {
  const text = notes && Object.keys(notes).length > 0 ? JSON.stringify(notes) : null;
  if (text === null && waiting === 0) return { notes: null, marks: null };
  const all = Array.from(
    { length: PACK_HEADS },
    (_, slot) => notes?.[slot] ?? ((waiting >> slot) & 1 ? WAITING : NOTHING),
  );
  return { notes: text, marks: all.some(({ state }) => state !== null) ? all.map(markOf).join("") : null };
}

/** Of the head without notes whose cells begin at `at`. */
export function notesInCells(cells: Float64Array, at: number): Notes {
  const cell = (field: number) => cells[at + field] as number;
  if (cell(HEAD.ranAt) === -Infinity) return NOTHING;
  const progress: Progress = {};
  if (cell(HEAD.rowsFrom) < cell(HEAD.rowsTo)) progress.rows = { from: cell(HEAD.rowsFrom), to: cell(HEAD.rowsTo) };
  if (cell(HEAD.reach) > -Infinity) progress.reach = cell(HEAD.reach);
  if (cell(HEAD.clockedFrom) < cell(HEAD.clockedTo)) {
    progress.clocked = { from: cell(HEAD.clockedFrom), to: cell(HEAD.clockedTo) };
  }
  if (cell(HEAD.waiting)) progress.waiting = true;
  progress.lastRun = { at: cell(HEAD.ranAt), durationMs: cell(HEAD.runMs), rows: cell(HEAD.runRows) };
  return { progress: JSON.stringify(progress), state: progress.waiting ? WAITING.state : null };
}

/** Sets the cells of a head's progress, and `hasNotes`. Gives whether it needs notes. */
export function setProgressCells(cells: Float64Array, at: number, { progress, state }: Notes): boolean {
  // A written stream's list of far samples has none of these fields.
  const { rows, reach, clocked, lastRun, waiting, ...rest }: Progress = progress === null ? {} : JSON.parse(progress);
  cells[at + HEAD.rowsFrom] = rows?.from ?? Infinity;
  cells[at + HEAD.rowsTo] = rows?.to ?? -Infinity;
  cells[at + HEAD.reach] = reach ?? -Infinity;
  cells[at + HEAD.clockedFrom] = clocked?.from ?? Infinity;
  cells[at + HEAD.clockedTo] = clocked?.to ?? -Infinity;
  cells[at + HEAD.ranAt] = lastRun?.at ?? -Infinity;
  cells[at + HEAD.runMs] = lastRun?.durationMs ?? 0;
  cells[at + HEAD.runRows] = lastRun?.rows ?? 0;
  cells[at + HEAD.waiting] = waiting ? 1 : 0;
  const isLost = (range: unknown, from: number) =>
    range && !((cells[at + from] as number) < (cells[at + from + 1] as number));
  const hasNotes = Boolean(
    state !== (waiting ? WAITING.state : null) ||
      (progress !== null && !lastRun) ||
      Object.keys(rest).length > 0 ||
      isLost(rows, HEAD.rowsFrom) ||
      isLost(clocked, HEAD.clockedFrom),
  );
  cells[at + HEAD.hasNotes] = Number(hasNotes);
  return hasNotes;
}
