// The grids that the server will hold times to, so that a file is refused before its first write.

import type { Client } from "../../client/client.ts";
import { allNodes, type TemplateFacts } from "../../client/operations.ts";
import { type Cycle, inAnchorYear } from "../../time/cycles.ts";
import { type Grid, gridOf } from "../../time/grid.ts";
import { UTC } from "../../time/zones.ts";

export type GridFinder = (cycle: string, component: string) => Grid;

export async function ownZonesOf(client: Client, template: TemplateFacts): Promise<Map<string, string>> {
  const components = await allNodes<{ id: string; zone: string }>(
    client,
    `query ($template: String!, $first: Int!, $after: String) {
      page: components(template: $template, hasOwnZone: true, first: $first, after: $after) {
        nodes { id zone } pageInfo { hasNextPage endCursor }
      }
    }`,
    { template: template.name },
  );
  return new Map(components.map(({ id, zone }) => [id, zone]));
}

export async function gridsOf(
  client: Client,
  template: TemplateFacts,
  zones: Map<string, string>,
): Promise<GridFinder> {
  const { cycles: listed } = await client.call<{ cycles: (Omit<Cycle, "anchor"> & { anchor: string })[] }>(
    "{ cycles { name count unit anchor zone } }",
  );
  const cycles = new Map(
    listed.map((cycle) => [
      cycle.name,
      inAnchorYear({ ...cycle, anchor: Date.parse(`${cycle.anchor}Z`) }, template.anchorYear),
    ]),
  );
  // Each sample asks, and mostly for the same grid as the last.
  let last: { cycle: string; zone: string; grid: Grid } | undefined;
  return (cycle, component) => {
    const zone = (zones.size > 0 && zones.get(component)) || (template.zone ?? UTC);
    if (last?.cycle !== cycle || last.zone !== zone)
      last = { cycle, zone, grid: gridOf(cycles.get(cycle) as Cycle, zone) };
    return last.grid;
  };
}
