// How the servers that share a Postgres database hear from each other.
import { createHash } from "node:crypto";
import { type Connection, openConnection } from "./connections.ts";
import type { Database, Peers } from "./database.ts";
import { throwAsOutage } from "./outage.ts";
import { createPool, type Pool } from "./pool.ts";
import type { Watch } from "./watch.ts";

/** Postgres refuses a payload of 8,000 bytes. */
export const MAX_PAYLOAD_BYTES = 7_999;

const LISTENER = "headrace listener ";
const RETRY_MS = 500;

/** Channels belong to the whole database, in which another schema may hold another Headrace. A name has 63 bytes. */
const channelIn = ({ schema }: Connection, channel: string) =>
  schema === "public" ? channel : `${channel} ${createHash("sha256").update(schema).digest("hex").slice(0, 16)}`;

/**
 * A server listens on a connection with a name of its own, opened when it first listens. Postgres lists that name for
 * exactly as long as the connection lasts, so the others know whether to send anything, even after a crash.
 */
export function openNotifications(url: string, pool: Pool, serverId: string, watch: Watch) {
  const name = LISTENER + serverId;
  const receivers = new Map<string, (payload: string) => void>();
  const restarts = new Set<() => Promise<void>>();
  let retry: NodeJS.Timeout | undefined;

  function restartIn(delayMs: number): void {
    clearTimeout(retry);
    const restartAll = () => Promise.all([...restarts].map((restart) => restart())).catch(() => restartIn(RETRY_MS));
    retry = setTimeout(restartAll, delayMs).unref();
  }

  const listener = createPool(
    () => 1,
    (onClose) =>
      openConnection(url, name, {
        onNotify: (channel, payload) => receivers.get(channel)?.(payload),
        onClose() {
          onClose();
          restartIn(0);
        },
      }),
  );

  const peers: Peers = {
    count: watch.others,
    async areListening() {
      const others = await pool.use(
        ({ client }) => client`select from pg_stat_activity where datname = current_database()
          and starts_with(application_name, ${LISTENER}) and application_name <> ${name} limit 1`,
      );
      return others.length > 0;
    },
    async notify(channel, payloads) {
      await pool.use(
        (connection) => connection.client`select pg_notify(${channelIn(connection, channel)}, payload)
          from json_array_elements_text(${JSON.stringify(payloads)}::json) as payload`,
      );
    },
  };

  const listen: Database["listen"] = async (channel, onNotify, onMissed) => {
    const start = () =>
      listener.use(async (connection) => {
        receivers.set(channelIn(connection, channel), onNotify);
        await connection.client`listen ${connection.client(channelIn(connection, channel))}`;
        onMissed();
      });
    await watch.rollCall().catch(throwAsOutage);
    await start().catch(throwAsOutage);
    restarts.add(start);
    // A server that was killed may have committed something, and not lived to tell of it.
    watch.onAbruptEnd(onMissed);
  };

  function close(): Promise<void> {
    restarts.clear();
    return listener.close();
  }
  return { peers, listen, renew: listener.renew, close };
}
