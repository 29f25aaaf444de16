// From what one component's rows say to instants. It remembers the rows before, which settle the repeated hour.

import { checkedTime, refuseTime, type WallClock } from "../../client/times.ts";
import { Refusal } from "../../errors.ts";
import { DAY_MS } from "../../time/cycles.ts";
import type { ImportOptions } from "./options.ts";
import type { Spelled } from "./spellings.ts";

export interface ClockRules extends Pick<ImportOptions, "skippedTime" | "repeatedTime"> {
  spell(text: string): Spelled;
  /** How long after its interval's start each stamp is. */
  lengthMs: number;
  /** Collects the first time of each repeated hour that rows go through only once. */
  passedOnce: Set<string>;
}

export interface Clock {
  /** Null for a time that is to be dropped. */
  read(text: string, line?: number): number | null;
  /** Refuses a repeated hour that the rows left open. */
  finish(): void;
}

/** The rows inside one repeated hour. */
interface Passage {
  text: string;
  line: number | undefined;
  day: number;
  direction: number;
  counts: Map<number, number>;
  hasTurned: boolean;
  isEntered: boolean;
  isSettled: boolean;
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: DAY_MS };

export function intervalMs(length: string | undefined): number {
  if (length === undefined) return 0;
  const [, count, unit = ""] = /^([1-9]\d*) ?(s|m|min|h|d)$/.exec(length) ?? [];
  if (count) return Number(count) * (UNIT_MS[unit] as number);
  throw new Refusal(
    "BAD_VALUE",
    `--interval-end takes the intervals' length, such as 15min, 1h or 1d, not "${length}".`,
  );
}

const FIXED_ZONE = "If the file's clock ignores summer time, name a --zone such as UTC or Etc/GMT-1.";

export function createClock(rules: ClockRules, wallClock: WallClock | null, onWallTime: () => void): Clock {
  const { spell, lengthMs } = rules;
  const passedDays = new Set<number>();
  let passage: Passage | null = null;
  let previous = NaN;

  function unsettled({ text, line }: Pick<Passage, "text" | "line">): Refusal {
    const cause = `came twice on the clocks of ${wallClock?.zone}, and the order of the rows does not say which is meant`;
    const { message } = refuseTime(text, `${cause}. Choose with --repeated-time first or second. ${FIXED_ZONE}`);
    return new Refusal("BAD_VALUE", message, { line });
  }

  function leave(wall: number): void {
    if (!passage) return;
    const onward = (wall - previous) * passage.direction;
    if (onward < 0 || !(passage.isSettled || (passage.isEntered && onward > 0))) throw unsettled(passage);
    if (!passage.isSettled) rules.passedOnce.add(passage.text);
    passedDays.add(passage.day);
    passage = null;
  }

  /** The clocks have gone back once a time comes again, or the rows step against their direction. */
  function isSecondByOrder(text: string, line: Passage["line"], wall: number): boolean {
    const day = Math.floor(wall / DAY_MS);
    if (passage?.day !== day) {
      leave(wall);
      if (passedDays.has(day)) throw unsettled({ text, line });
      const direction = previous > wall ? -1 : 1;
      passage = {
        text,
        line,
        day,
        direction,
        counts: new Map(),
        hasTurned: false,
        isEntered: !Number.isNaN(previous),
        isSettled: false,
      };
    } else if ((wall - previous) * passage.direction < 0) {
      if (passage.hasTurned) throw unsettled({ text, line });
      passage.hasTurned = true;
    }
    const count = (passage.counts.get(wall) ?? 0) + 1;
    if (count > 2) throw unsettled({ text, line });
    passage.counts.set(wall, count);
    const isLaterRow = passage.hasTurned || count === 2;
    passage.isSettled ||= isLaterRow;
    return isLaterRow === passage.direction > 0;
  }

  function skipped(text: string, forward: number, end: ReturnType<WallClock["place"]>): number | null {
    // An interval that ends as the clocks jump may carry the time that they jump to.
    if (lengthMs > 0 && typeof end === "number") return end - lengthMs;
    if (rules.skippedTime) return rules.skippedTime === "forward" ? forward : null;
    const fix = "Move such times past the skip with --skipped-time forward, or leave them out with --skipped-time drop";
    throw refuseTime(text, `was skipped by the clocks of ${wallClock?.zone}. ${fix}. ${FIXED_ZONE}`);
  }

  function fromWall(text: string, line: Passage["line"], { wallMs, hasTimeOfDay }: Spelled): number | null {
    if (!wallClock) {
      throw refuseTime(
        text,
        "has no offset, and no zone is known. Name one, as in --zone Europe/London or --zone UTC.",
      );
    }
    if (Number.isNaN(previous)) onWallTime();
    let wall = wallMs - lengthMs;
    if (lengthMs > 0 && lengthMs < DAY_MS / 2 && wallMs % DAY_MS === 0 && previous + lengthMs === wall + DAY_MS) {
      throw refuseTime(
        text,
        "follows the late rows of its own date, so it may mean that day's end. Write 24:00, or sort the rows.",
      );
    }
    if (lengthMs > 0 && wall <= previous && previous < wallMs + DAY_MS / 24 && (passage?.direction ?? 1) > 0) {
      // Likewise as they go back.
      const end = wallClock.place(wallMs);
      const goesBack = typeof end !== "number" && end.second !== null && typeof wallClock.place(wall) === "number";
      if (goesBack && (passage || wall === previous)) wall += (end.second as number) - end.first;
    }
    const place = wallClock.place(wall);
    let time: number | null;
    if (typeof place === "number") {
      if (passage) leave(wall);
      time = place;
    } else if (!hasTimeOfDay) time = place.first;
    else if (place.second === null) time = skipped(text, place.first, wallClock.place(wallMs));
    else time = place[rules.repeatedTime ?? (isSecondByOrder(text, line, wall) ? "second" : "first")];
    previous = wall;
    return time;
  }

  return {
    read(text, line) {
      const spelled = spell(text);
      const { wallMs, offsetMs } = spelled;
      const time = offsetMs === null ? fromWall(text, line, spelled) : wallMs - offsetMs - lengthMs;
      return time === null ? null : checkedTime(text, time);
    },
    finish: () => leave(NaN),
  };
}
