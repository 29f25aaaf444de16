// How the servers that share a Postgres database hear from each other.
import { randomUUID } from "node:crypto";
import postgres from "postgres";
import type { Database, Peers } from "./database.ts";
import { CLIENT_OPTIONS } from "./session.ts";

/** Postgres refuses a payload of 8,000 bytes. */
export const MAX_PAYLOAD_BYTES = 7_999;

const LISTENER = "headrace listener ";

/**
 * A server listens on a connection with a name of its own, opened when it first listens. Postgres lists that name for
 * exactly as long as the connection lasts, so the others know whether to send anything, even after a crash.
 */
export function openNotifications(url: string, client: postgres.Sql) {
  const name = LISTENER + randomUUID();
  const listener = postgres(url, { ...CLIENT_OPTIONS, max: 1, connection: { application_name: name } });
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
    await listener.listen(channel, onNotify, onMissed);
  };
  return { peers, listen, close: () => listener.end() };
}
