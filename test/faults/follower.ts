// A client that keeps a copy of some streams just as docs/live.md says, and reads nothing that it is not told to.
import { setTimeout } from "node:timers/promises";
import { ALL_TIME, hull, NO_TIME, type Range } from "../../api/time/ranges.ts";
import { overSse } from "../support/subscriptions.ts";
import { isPassing, type Servers } from "./servers.ts";

const EVENT = "from to cursor stream { name component { id } }";

/** `home` is the server that it stays with for as long as that answers. */
export function follow(servers: Servers, home: number, field: string, paths: string[]) {
  const copy = new Map(paths.map((path) => [path, new Map<number, unknown>()]));
  const unread = new Map<string, Range>();
  const heard = { events: 0, refetches: 0 };
  let cursor: string | null = null;
  let isStopped = false;
  let close = () => {};

  async function subscribe() {
    const server = servers.all[home];
    if (cursor === null) {
      cursor = (await server.call<{ updatesCursor: string }>("{ updatesCursor }")).updatesCursor;
      for (const path of paths) unread.set(path, ALL_TIME);
    }
    const updates = await overSse(server.url, `subscription { ${field}(after: "${cursor}") { ${EVENT} } }`);
    close = updates.close;
    for (let event = await updates.next(); event && !isStopped; event = await updates.next()) {
      if (event.code) {
        updates.close();
        throw Object.assign(new Error(event.message), event);
      }
      const { name, component } = event.stream;
      const path = paths.find((each) => each.endsWith(`/${component.id}/${name}`)) ?? "";
      const range = { from: Date.parse(event.from), to: Date.parse(event.to) };
      if (event.from) unread.set(path, hull(unread.get(path) ?? NO_TIME, range));
      cursor = event.cursor;
      heard.events++;
    }
  }

  async function listen() {
    while (!isStopped) {
      await subscribe().catch(async (error) => {
        if (error.code === "REFETCH") {
          cursor = null;
          heard.refetches++;
          // `fetch` throws a TypeError when its connection breaks.
        } else if (isStopped || isPassing(error) || error instanceof TypeError) await setTimeout(100);
        else throw error;
      });
    }
  }

  async function read() {
    while (!isStopped) {
      await setTimeout(100);
      for (const path of [...unread.keys()]) {
        const range = unread.get(path) ?? NO_TIME;
        unread.delete(path);
        const isInside = (time: number) => range.from <= time && time < range.to;
        const samples = await servers.insist(home, (server) => server.read(path));
        const held = copy.get(path) ?? new Map();
        for (const time of held.keys()) if (isInside(time)) held.delete(time);
        for (const [time, value] of samples) if (isInside(time)) held.set(time, value);
      }
    }
  }

  const running = Promise.all([listen(), read()]);
  return {
    heard,
    running,
    paths,
    samplesOf: (path: string) => [...(copy.get(path) ?? [])].sort(([a], [b]) => a - b),
    stop() {
      isStopped = true;
      close();
      return running;
    },
  };
}
