import { CLIENT_OPTIONS } from "./session.ts";

/** For a Postgres server, which may go away. In seconds: the defaults would take 20 to see that it is back. */
export const SERVER_OPTIONS = {
  ...CLIENT_OPTIONS,
  backoff: (retries: number) => Math.min(retries / 10, 0.5),
  connect_timeout: 10,
  keep_alive: 10,
};
