import { expect, test } from "vitest";
import { noteUpdates, type Updates, updateOf } from "../../api/engine/model/update.ts";
import { Audience } from "../../api/engine/updates/audience.ts";
import { UpdateLog } from "../../api/engine/updates/log.ts";
import type { Column } from "../../api/language/definitions.ts";
import { MAX_LOGGED_UPDATES } from "../../api/limits.ts";
import { listOf } from "../support/random.ts";

const column = { name: "kwh", template: { name: "meter" }, derivation: null } as Column;

function batchOf(ids: string[], ranges = new Float64Array(2 * ids.length)) {
  const updates: Updates = [];
  noteUpdates(updates, column, ids, ranges);
  return updates[0];
}

test("a batch tells each listener of its own streams, as single updates would", () => {
  const audience = new Audience<string>();
  const filter = { derived: false, template: "meter", stream: "kwh" };
  audience.add({ ...filter, component: "b" }, "one");
  audience.add({ ...filter, stream: null, component: null }, "all");
  audience.add({ ...filter, stream: "other", component: null }, "none");
  const ranges = Float64Array.of(1, 2, 5, 5);
  const batch = batchOf(["a", "b"], ranges);
  ranges.fill(0);
  const heard: unknown[] = [];
  audience.forEachMatch(batch, (...match) => heard.push(match));
  expect(heard).toEqual([
    ["one", updateOf(column, "b", []), 1],
    ["all", updateOf(column, "a", [{ from: 1, to: 2 }]), 0],
    ["all", updateOf(column, "b", []), 1],
  ]);
});

test("the log counts the streams of its batches, and drops a batch once none of them is needed", () => {
  const log = new UpdateLog();
  const size = MAX_LOGGED_UPDATES / 2;
  const batch = batchOf(listOf(size, String));
  const firstsAfter = (heard: number) => [...log.after(heard)].map(([first]) => first);
  expect([batch, batch, updateOf(column, "a", [])].map((each) => log.append(each))).toEqual([
    1,
    size + 1,
    2 * size + 1,
  ]);
  expect([log.positionOf(log.cursorAt(0)), log.positionOf(log.cursorAt(1))]).toEqual([null, 1]);
  expect([firstsAfter(size - 1).length, firstsAfter(size).length]).toEqual([3, 2]);
  log.append(batch);
  expect(firstsAfter(0)).toEqual([size + 1, 2 * size + 1, 2 * size + 2]);
});
