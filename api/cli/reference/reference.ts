import { parse } from "node:path";
import Papa from "papaparse";
import { connect } from "../../client/client.ts";
import { allNodes } from "../../client/operations.ts";
import { guardFormula } from "../../client/spreadsheet.ts";
import { createTimeReader } from "../../client/times.ts";
import { writeStamp } from "../../time/stamps.ts";
import { counted } from "../text.ts";
import { type CsvOptions, readEntries } from "./entries.ts";

interface LoadOptions {
  url: string;
  effectiveAt: string;
  zone: string;
}

interface Counted {
  result: { count: number };
}

const effectiveTime = ({ effectiveAt, zone }: LoadOptions) => createTimeReader(zone).read(effectiveAt);

const described = ({ result }: Counted, map: string, at: number) =>
  `${counted(result.count, "key")} of the map "${map}", effective at ${writeStamp(at)}`;

export async function loadMap(file: string, options: LoadOptions & CsvOptions & { map?: string }): Promise<void> {
  const [client, at, map] = [connect(options.url), effectiveTime(options), options.map ?? parse(file).name];
  const query = `mutation ($map: String!, $at: Instant!, $entries: JSON!) {
    result: referenceLoad(map: $map, effectiveAt: $at, entries: $entries) { count }
  }`;
  const variables = `{"map":${JSON.stringify(map)},"at":${at},"entries":${await readEntries(file, options)}}`;
  const answer = await client.post<Counted>(`{"query":${JSON.stringify(query)},"variables":${variables}}`);
  console.log(`Loaded ${described(answer, map, at)}.`);
}

export async function deleteLoad(options: LoadOptions & { map: string }): Promise<void> {
  const [at, map] = [effectiveTime(options), options.map];
  const query =
    "mutation ($map: String!, $at: Instant!) { result: referenceDelete(map: $map, effectiveAt: $at) { count } }";
  console.log(`Deleted ${described(await connect(options.url).call<Counted>(query, { map, at }), map, at)}.`);
}

export async function listLoads({ url, map }: { url: string; map?: string }): Promise<void> {
  const loads = await allNodes<{ map: string; effectiveAt: string; count: number; loadedAt: string }>(
    connect(url),
    `query ($map: String, $first: Int!, $after: String) {
      page: referenceLoads(map: $map, first: $first, after: $after) {
        nodes { map effectiveAt count loadedAt } pageInfo { hasNextPage endCursor }
      }
    }`,
    { map },
  );
  loads.sort((a, b) => a.map.localeCompare(b.map, "en") || Date.parse(a.effectiveAt) - Date.parse(b.effectiveAt));
  const rows = loads.map((load) => [guardFormula(load.map), load.effectiveAt, load.count, load.loadedAt]);
  console.log(Papa.unparse([["map", "effective_at", "keys", "loaded_at"], ...rows], { newline: "\n" }));
}
