import { componentsWithIds } from "../../../../db/queries/devices.ts";
import { Refusal } from "../../../errors.ts";
import { groupBy } from "../../../groups.ts";
import type { Catalog, Template } from "../../../language/definitions.ts";
import { boundsAt, isSafe, objectionTo, type TimeBounds } from "../../../time/bounds.ts";
import { readInstant } from "../../../time/instants.ts";
import type { Context } from "../../model/context.ts";
import { checkId, columnNamed, isId, pathOf, shown, templateNamed } from "../../model/names.ts";
import type { SeriesInput, StreamRef } from "../../model/nouns.ts";
import type { Readings } from "./api.ts";
import { valueFor } from "./values.ts";

export interface Arrival {
  message: readonly Readings[];
  at: number;
}

/** The components that have an id. */
type Namesakes = Map<string, { template: number }[]>;

/** 20250601, 202506011030 or 20250601103000, which as milliseconds are in 1970, 1976 and 2611. */
const COMPACT_DATE = /^20\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?$/;

const isCompactDate = (time: unknown) =>
  typeof time === "number" && !(time >= 1e12 && time < 1e13) && COMPACT_DATE.test(String(time));

function timeOf(given: unknown, ref: StreamRef, bounds: TimeBounds): number {
  const parsed = typeof given === "string" && /^-?\d+$/.test(given) ? Number(given) : given;
  const time = readInstant(parsed);
  if (time === undefined || isCompactDate(parsed)) {
    const problem = time === undefined ? "cannot be read" : "looks like a date without separators";
    const fix = "give epoch milliseconds, or RFC 3339 with an offset";
    throw new Refusal("BAD_VALUE", `${pathOf(ref)}: the time ${shown(given)} ${problem}; ${fix}`);
  }
  const objection = isSafe(time, bounds) ? null : objectionTo(time, typeof parsed === "number", bounds);
  if (objection) throw new Refusal("BAD_VALUE", `${pathOf(ref)}: ${objection}`);
  return time;
}

function templateHolding(catalog: Catalog, namesakes: Namesakes, id: string): Template {
  const holders = namesakes.get(id) ?? [];
  const templates = [...catalog.templates.values()].filter((one) =>
    holders.some(({ template }) => template === one.id),
  );
  const [only] = templates;
  if (only && templates.length === 1) return only;
  const fix = "name its template, with compTmplId or in a headrace/ topic";
  if (!only) throw new Refusal("NOT_FOUND", `no component \`${id}\`; create it, or ${fix}`);
  const names = templates.map(({ name }) => name).join(" and ");
  throw new Refusal("BAD_VALUE", `\`${id}\` is a component of ${names}; ${fix}`);
}

/** What the messages of one batch are read by. */
interface Surroundings {
  catalog: Catalog;
  namesakes: Namesakes;
  boundsOf: ReturnType<typeof boundsAt>;
}

function seriesOf({ catalog, namesakes, boundsOf }: Surroundings, readings: Readings, arrivedAt: number): SeriesInput {
  const { component, stream, times: givenTimes, values: givenValues } = readings;
  checkId(component);
  const template =
    readings.template === null
      ? templateHolding(catalog, namesakes, component)
      : templateNamed(catalog, readings.template);
  // The write will create it, and what follows may then leave the template out.
  if (!namesakes.has(component)) namesakes.set(component, [{ template: template.id }]);
  const ref = { template: template.name, component, stream };
  const column = columnNamed(catalog, ref);
  if (givenTimes ? givenTimes.length !== givenValues.length : givenValues.length > 1) {
    const counts = `${givenTimes?.length ?? 0} times but ${givenValues.length} values`;
    throw new Refusal("BAD_VALUE", `${pathOf(ref)}: ${counts}; give a time for each value`);
  }
  const bounds = boundsOf(column);
  const times: number[] = [];
  const values: unknown[] = [];
  for (let i = 0; i < givenValues.length; i++) {
    const value = valueFor(column, givenValues[i], readings.isText);
    if (value === null) continue;
    if (Number.isNaN(value)) {
      const problem = `${shown(givenValues[i])} has more digits than a number in JSON keeps`;
      throw new Refusal("BAD_VALUE", `${pathOf(ref)}: ${problem}; put it in quotes`);
    }
    const given = givenTimes?.[i];
    const time = timeOf(given ?? arrivedAt, ref, bounds);
    times.push(given == null ? NaN : time);
    values.push(value);
  }
  return { ref, times, values, arrivedAt };
}

/** Each message's series or its refusal, with one query for all. */
export async function seriesOfArrivals({ tx, catalog, now }: Context, arrivals: readonly Arrival[]) {
  const ids = new Set(arrivals.flatMap(({ message }) => message.map(({ component }) => component)));
  const namesakes: Namesakes = groupBy(await componentsWithIds(tx, [...ids].filter(isId)), ({ id }) => id);
  const surroundings = { catalog, namesakes, boundsOf: boundsAt(now, true) };
  return arrivals.map(({ message, at }) => {
    try {
      return message.map((readings) => seriesOf(surroundings, readings, at));
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  });
}
