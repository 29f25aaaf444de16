// `dtFormatter`. Luxon takes microseconds to spell a time, so it spells each token once for each value that it can have.
import { LRUCache } from "lru-cache";
import { DateTime, FixedOffsetZone, IANAZone, type Zone } from "luxon";
import { groupRows } from "../../../../core-wasm/distinct.ts";
import { newColumn, scratch } from "../../../../core-wasm/host.ts";
import type { TextPool } from "../../../../core-wasm/pool.ts";
import { readTimePattern } from "../../../language/formula/patterns.ts";
import { DAY_MS } from "../../../time/cycles.ts";
import { isIanaName } from "../../../time/zone-names.ts";
import { hasRules } from "../../../time/zones.ts";
import { cellAt, cellOf, FAULT, spread } from "./cells.ts";
import type { HostStep } from "./host-step.ts";
import { wallClock } from "./wall-clock.ts";

/** A token's text holds for a unit of the wall clock, and comes round again after `repeats` of them, if that is not 0. */
interface Rhythm {
  unitMs: number;
  repeats: number;
}

const RHYTHMS: [tokens: RegExp, Rhythm][] = [
  [/^[^a-z]/i, { unitMs: Infinity, repeats: 1 }],
  [/^[Hha]/, { unitMs: 3_600_000, repeats: 24 }],
  [/^m/, { unitMs: 60_000, repeats: 60 }],
  [/^s/, { unitMs: 1000, repeats: 60 }],
  [/^[Su]/, { unitMs: 1, repeats: 1000 }],
  [/^[tTfFX]/, { unitMs: 1000, repeats: 0 }],
  [/^x/, { unitMs: 1, repeats: 0 }],
];
const DAILY: Rhythm = { unitMs: DAY_MS, repeats: 0 };

interface Piece extends Rhythm {
  pattern: string;
  /** By the unit's place in its round. One that never comes round keeps only its latest text, under `unit` and `offset`. */
  texts: (string | undefined)[];
  unit: number;
  offset: number;
}

/** Neighbouring tokens of the date, and what stands between them, make one piece. */
function piecesOf(tokens: string[]): Piece[] {
  const pieces: Piece[] = [];
  for (const token of tokens) {
    const rhythm = RHYTHMS.find(([starts]) => starts.test(token))?.[1] ?? DAILY;
    const last = pieces.at(-1);
    const joins = rhythm.unitMs === Infinity || (rhythm === DAILY && last?.unitMs === DAY_MS);
    if (last && joins) last.pattern += token;
    else pieces.push({ ...rhythm, pattern: token, texts: [], unit: Number.NaN, offset: 0 });
  }
  return pieces;
}

/** Luxon can only ask Node for an offset. Where newer rules are followed, it gets their offset under the zone's name. */
function luxonZone(zone: string, time: number, wall: number): Zone {
  const [inNode, offsetMs] = [IANAZone.create(zone), Math.round(wall - time)];
  if (Math.round(inNode.offset(time) * 60_000) === offsetMs) return inNode;
  return Object.create(FixedOffsetZone.instance(offsetMs / 60_000), { name: { value: zone } });
}

function spell(piece: Piece, time: number, wall: number, zone: string): string {
  const { pattern, repeats, texts } = piece;
  if (pattern === "x") return String(time);
  if (pattern === "X") return String(Math.floor(time / 1000));
  const unit = Math.floor(wall / piece.unitMs);
  if (repeats === 0 && (unit !== piece.unit || wall - time !== piece.offset)) {
    texts[0] = undefined;
    piece.unit = unit;
    piece.offset = wall - time;
  }
  const place = repeats === 0 ? 0 : unit - Math.floor(unit / repeats) * repeats;
  if (texts[place] === undefined) {
    // A zone is slow to ask for its offset, so only tokens that name it are given it.
    const [shown, inZone] = /[zZxXtTfF]/.test(pattern) ? [time, luxonZone(zone, time, wall)] : [wall, "utc"];
    texts[place] = DateTime.fromMillis(shown, { zone: inZone, locale: "en-US" }).toFormat(pattern);
  }
  return texts[place];
}

const knownPieces = new LRUCache<string, Piece[]>({ max: 100 });

/** Replaces each finite time by the cell of its text, or by a fault if the zone is null. */
function formatInPlace(times: Float64Array, pattern: string, zone: string | null, pool: TextPool): void {
  const tokens = readTimePattern(pattern);
  if (typeof tokens === "string" || zone === null) {
    for (let row = 0; row < times.length; row++) if (!Number.isNaN(times[row])) times[row] = FAULT;
    return;
  }
  const key = `${zone} ${pattern}`;
  const pieces = knownPieces.get(key) ?? piecesOf(tokens);
  knownPieces.set(key, pieces);
  const finestMs = Math.min(DAY_MS, ...pieces.map(({ unitMs }) => unitMs));
  const walls = wallClock(times, zone);
  const spelled = pieces.map(() => "");
  let [lastUnit, lastOffset, cell] = [Number.NaN, 0, 0];
  for (let row = 0; row < times.length; row++) {
    const time = Math.floor(times[row] as number);
    const wall = walls[row] as number;
    const unit = Math.floor(wall / finestMs);
    if (unit !== lastUnit || wall - time !== lastOffset) {
      lastUnit = unit;
      lastOffset = wall - time;
      if (Number.isFinite(wall)) {
        for (let at = 0; at < pieces.length; at++) spelled[at] = spell(pieces[at] as Piece, time, wall, zone);
        // `join` makes flat text. What `+` makes, the pool would have to copy before hashing it.
        cell = cellOf(spelled.join(""), pool);
      } else cell = wall;
    }
    times[row] = cell;
  }
}

export const formatTimes: HostStep = ([time = Number.NaN, pattern = Number.NaN, given], rows) => {
  const { pool } = rows;
  const zone = given ?? pool.numberOf(rows.zone);
  // The component's zone and a quoted one were checked when they were stored, perhaps by a release that took more names.
  const usable = (name: string) =>
    given === undefined || (hasRules(name) && (typeof given === "number" || isIanaName(name))) ? name : null;
  const format = (times: Float64Array, row: number) => {
    const cells = [cellAt(pattern, row), cellAt(zone, row)] as const;
    if (cells.every(Number.isFinite))
      scratch(() => formatInPlace(times, pool.textOf(cells[0]), usable(pool.textOf(cells[1])), pool));
    else times.set(times.map((cell) => spread([cell, ...cells])));
    return times;
  };

  const output = newColumn(rows.times.length);
  if (typeof time === "number") output.fill(time);
  else output.set(time);
  const varying = [pattern, zone].filter((operand) => typeof operand !== "number");
  if (varying.length === 0) return format(output, 0);

  const { groups, firstRows } = groupRows(varying);
  const members = Array.from(firstRows, (): number[] => []);
  for (let row = 0; row < groups.length; row++) members[groups[row] as number]?.push(row);
  for (const sharing of members) {
    const cells = format(
      Float64Array.from(sharing, (row) => output[row] as number),
      sharing[0] as number,
    );
    for (const [at, row] of sharing.entries()) output[row] = cells[at] as number;
  }
  return output;
};
