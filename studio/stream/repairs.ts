import { useEffect, useState } from "react";
import { normalize, type Range } from "../../api/time/ranges.ts";
import { useChanges } from "../api/live.ts";
import { millisecondsOf } from "../ui/format.ts";
import type { StreamRef } from "../ui/places.ts";

const LIT_MS = 8000;
const MAX_LIT = 50;

/** The ranges of a stream that have just changed. */
export function useRepairs(ref: StreamRef): Range[] {
  const [repairs, setRepairs] = useState<(Range & { until: number })[]>([]);
  useChanges(ref, ({ from, to }) => {
    if (!from || !to) return;
    const repair = { from: millisecondsOf(from), to: millisecondsOf(to), until: Date.now() + LIT_MS };
    setRepairs((earlier) => [...earlier.slice(1 - MAX_LIT), repair]);
  });
  const until = repairs[0]?.until;
  useEffect(() => {
    if (until === undefined) return;
    const timer = setTimeout(() => setRepairs((all) => all.filter((each) => each.until > until)), until - Date.now());
    return () => clearTimeout(timer);
  }, [until]);
  return normalize(repairs);
}
