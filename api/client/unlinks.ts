// `samples` leaves out the nulls of a link. They are the ends of its periods at which it has no sample.
import type { StreamRef } from "../engine/model/nouns.ts";
import { MAX_PAGE_SIZE, MIN_TIME } from "../limits.ts";
import type { Range } from "../time/ranges.ts";
import { ask } from "./ask.ts";
import type { Client } from "./client.ts";
import type { Connection } from "./operations.ts";

/** All of a link's samples in a range. */
interface LinkPage extends Range {
  ref: StreamRef;
  times: number[];
  values: unknown[];
}

export async function addUnlinks(client: Pick<Client, "call">, pages: LinkPage[]): Promise<void> {
  const links = pages.map((page) => ({
    page,
    samples: new Map(page.times.map((time, i) => [time, page.values[i]])),
    after: null as string | null,
  }));
  for (let open = links; open.length > 0; open = open.filter(({ after }) => after !== null)) {
    const histories: Connection<{ to: string | null }>[] = await ask(client, open, ({ page, after }, i) => ({
      ref: page.ref,
      field: `linkHistory(from: $from${i}, to: $to${i}, after: $after${i}, first: ${MAX_PAGE_SIZE}) {
        nodes { to } pageInfo { hasNextPage endCursor }
      }`,
      variables: {
        [`from${i}`]: ["Instant", page.from > MIN_TIME ? page.from - 1 : null],
        [`to${i}`]: ["Instant", page.to < Infinity ? page.to : null],
        [`after${i}`]: ["String", after],
      },
    }));
    for (const [i, link] of open.entries()) {
      const { nodes, pageInfo } = histories[i] as (typeof histories)[0];
      for (const { to } of nodes) {
        const end = to === null ? Infinity : Date.parse(to);
        if (end < link.page.to && !link.samples.has(end)) link.samples.set(end, null);
      }
      link.after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
    }
  }
  for (const { page, samples } of links) {
    page.times = [...samples.keys()].sort((a, b) => a - b);
    page.values = page.times.map((time) => samples.get(time));
  }
}
