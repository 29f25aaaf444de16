// How the servers on one Postgres notice that one of them has died or hangs. It costs their writes nothing.
import { type Connection, openConnection } from "./connections.ts";
import { createPool } from "./pool.ts";

const ROLL_CALL_MS = 1000;

/** A server that has sent nothing for this long, not even a roll call, is cut off so that its locks are freed. */
export const LONGEST_SILENCE_S = 10;

/** The name of each of a server's connections ends in its UUID. */
const NAMED = "^headrace .*[0-9a-f-]{36}$";

export interface Watch {
  /** How many other servers the last roll call found. */
  others(): number;
  /** Only what ends after it is news. */
  rollCall(): Promise<void>;
  /** For whenever a session on this database ends without a goodbye, as those of a killed server do. */
  onAbruptEnd(listener: () => void): void;
  /** Connects again, to wherever the URL now leads. */
  renew(): void;
  close(): Promise<void>;
}

/** It has a connection of its own, since all the others may be waiting for the server that hangs. */
export function startWatch(url: string, serverId: string): Watch {
  const pool = createPool(
    () => 1,
    (onClose) => openConnection(url, `headrace watch ${serverId}`, { onClose }),
  );
  const listeners: (() => void)[] = [];
  let abruptEnds: number | undefined;
  let present: string[] = [];
  let others = 0;
  let isCalling = false;

  // Postgres counts a session when it is over, and so after any commit that it made.
  async function callRoll({ client, isPooled }: Connection): Promise<void> {
    const [row] = await client`
      with sessions as materialized (
        select pid, right(application_name, 36) as server,
          max(state_change) over (partition by right(application_name, 36)) as heard from pg_stat_activity
        where datname = current_database() and usename = session_user and application_name ~ ${NAMED})
      select sessions_abandoned + sessions_fatal + sessions_killed as ends,
        array(select distinct server from sessions) as servers,
        (select count(distinct server) - 1 from sessions) as others,
        (select count(pg_terminate_backend(pid)) from sessions
          where heard < now() - make_interval(secs => ${LONGEST_SILENCE_S})) as cut
      from pg_stat_database where datname = current_database()`;
    if (row?.cut > 0) process.emitWarning(`Another server was silent for ${LONGEST_SILENCE_S} s, and was cut off.`);
    // A pooler says goodbye for a client that was killed, so behind one any server that has gone may have died.
    const mayHaveDied = isPooled && present.some((server) => !row?.servers.includes(server));
    if (row?.ends !== abruptEnds || mayHaveDied) for (const listener of listeners) listener();
    [abruptEnds, present, others] = [row?.ends, row?.servers, Math.max(0, row?.others ?? 0)];
  }
  const rollCall = () => pool.use(callRoll);

  const timer = setInterval(async () => {
    if (isCalling) return;
    isCalling = true;
    // Whoever needs the database reports that it is lost.
    await rollCall().catch(() => {});
    isCalling = false;
  }, ROLL_CALL_MS).unref();

  return {
    others: () => others,
    rollCall,
    onAbruptEnd: (listener) => void listeners.push(listener),
    renew: pool.renew,
    close() {
      clearInterval(timer);
      return pool.close();
    },
  };
}
