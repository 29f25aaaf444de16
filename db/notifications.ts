// How the servers that share a Postgres database hear from each other.
import postgres from "postgres";
import { SERVER_OPTIONS } from "./connections.ts";
import type { Database, Peers } from "./database.ts";
import { throwAsOutage } from "./outage.ts";
import type { Watch } from "./watch.ts";

/** Postgres refuses a payload of 8,000 bytes. */
export const MAX_PAYLOAD_BYTES = 7_999;

const LISTENER = "headrace listener ";

/**
 * A server listens on a connection with a name of its own, opened when it first listens. Postgres lists that name for
 * exactly as long as the connection lasts, so the others know whether to send anything, even after a crash.
 */
export function openNotifications(url: string, client: postgres.Sql, serverId: string, watch: Watch) {
  const name = LISTENER + serverId;
  const listener = postgres(url, { ...SERVER_OPTIONS, max: 1, connection: { application_name: name } });
  const peers: Peers = {
    async areListening() {
      const others = await client`select from pg_stat_activity where datname = current_database()
        and starts_with(application_name, ${LISTENER}) and application_name <> ${name} limit 1`;
      return others.length > 0;
    },
    async notify(channel, payloads) {
      await client`select pg_notify(${channel}, payload)
        from json_array_elements_text(${JSON.stringify(payloads)}::json) as payload`;
    },
  };
  const listen: Database["listen"] = async (channel, onNotify, onMissed) => {
    await watch.rollCall().catch(throwAsOutage);
    await listener.listen(channel, onNotify, onMissed).catch(throwAsOutage);
    // A server that was killed may have committed something, and not lived to tell of it.
    watch.onAbruptEnd(onMissed);
  };
  return { peers, listen, close: () => listener.end() };
}
