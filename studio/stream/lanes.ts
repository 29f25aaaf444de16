// Lays out, in lanes, when each link and each variable led to each target.
import { clip, intersect, isEmpty, normalize, overlap, type Range } from "../../api/time/ranges.ts";
import { address, refOf } from "../ui/places.ts";
import { cutOf, spanOf } from "./curve.ts";
import type { BandsQuery } from "./operations.generated.ts";

export const MAX_PERIODS = 300;
export const MAX_TARGETS = 50;
/** A band shorter than this share of the chart cannot be told from its neighbours. */
export const FINEST_SHARE = 1 / 250;

export interface Band extends Range {
  /** Null for changes that are too many to draw. */
  target: { name: string; href: string | null } | null;
}

export interface Group {
  name: string;
  source: string;
  lanes: Band[][];
  hasMoreTargets: boolean;
}

type Read = NonNullable<BandsQuery["stream"]>;

/** Runs of slivers become one band. */
function legible(bands: Band[], { from, to }: Range): Band[] {
  const finest = (to - from) * FINEST_SHARE;
  const isSliver = (band: Band) => !band.target || band.to - band.from < finest;
  const joined: Band[] = [];
  for (const band of bands.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && isSliver(last) && isSliver(band) && band.from - last.to < finest) {
      joined.splice(-1, 1, { from: last.from, to: band.to, target: null });
    } else joined.push(band);
  }
  return joined;
}

/** Targets that follow each other share a lane. */
function packed(targets: Band[][]): Band[][] {
  const lanes: Band[][] = [];
  for (const bands of targets) {
    const free = lanes.find((lane) => intersect(normalize(lane), bands).length === 0);
    if (free) free.push(...bands);
    else lanes.push([...bands]);
  }
  return lanes;
}

function linkGroups({ component }: Read, range: Range): Group[] {
  return component.streams.flatMap(({ name, column: { references: template }, linkHistory }) => {
    if (!linkHistory) return [];
    const bands = linkHistory.nodes.map(({ component: found, target, ...period }): Band => {
      const href = found && address("/", { template, component: found.id });
      return { ...overlap(spanOf(period), range), target: { name: found?.name ?? `${target} (not found)`, href } };
    });
    const cutAt = cutOf(linkHistory);
    if (cutAt !== null) bands.push({ from: cutAt, to: range.to, target: null });
    const lane = legible(
      bands.filter((band) => !isEmpty(band)),
      range,
    );
    return { name, source: `link to ${template}`, lanes: [lane], hasMoreTargets: false };
  });
}

function variableGroups({ derivation }: Read, range: Range, kept: object): Group[] {
  const linked = derivation?.variables.filter(({ source }) => /^VIA|\[/.test(source)) ?? [];
  return linked.map(({ name, source, targets }) => {
    const bands = targets.slice(0, MAX_TARGETS).map(({ stream, ranges }) => {
      const target = { name: stream.component.name, href: address("/stream", { ...refOf(stream), ...kept }) };
      return clip(ranges.map(spanOf), range).map((part) => ({ ...part, target }));
    });
    const lanes = packed(bands).map((lane) => legible(lane, range));
    return { name, source, lanes, hasMoreTargets: targets.length > MAX_TARGETS };
  });
}

/** `kept` are the parameters that a target's chart opens with. */
export const groupsOf = (read: Read, range: Range, kept: object): Group[] => [
  ...variableGroups(read, range, kept),
  ...linkGroups(read, range),
];
