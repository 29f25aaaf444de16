// Server processes on one database, and a client that goes on through their faults.
import { setTimeout } from "node:timers/promises";
import { Failure } from "../../api/client/client.ts";
import { spawnServer } from "../support/command.ts";
import { listOf } from "../support/random.ts";

export type Server = Awaited<ReturnType<typeof spawnServer>>;

/** The server cannot be reached, or says that its database cannot. Any other error fails the test. */
export const isPassing = (error) => error instanceof Failure || error.code === "UNAVAILABLE";

export async function startServers(location: { url?: string; folder?: string }, count: number) {
  // Small steps give many chunks, pages and turns.
  const spawn = () => spawnServer(location, { MAX_DERIVATION_INTVLS: "200" });
  const all = await Promise.all(listOf(count, spawn));
  const logged: string[] = [];
  let refused = 0;
  async function stop(index: number, signal: NodeJS.Signals) {
    const { code, stderr } = await all[index].stop(signal);
    logged.push(...stderr.split("\n").filter(Boolean));
    // A signal leaves no code.
    if (code) throw new Error(`A server ended with ${code}: ${stderr}`);
  }
  return {
    all,
    /** The lines of those that have ended. */
    logged,
    refused: () => refused,
    kill: (index: number) => stop(index, "SIGKILL"),
    async revive(index: number) {
      all[index] = await spawn();
    },
    stopAll: () => Promise.all(all.map((_, index) => stop(index, "SIGTERM"))),
    /** Goes from server to server until one acknowledges the request. */
    async insist<T>(first: number, request: (server: Server) => Promise<T>): Promise<T> {
      for (let index = first; ; index++) {
        try {
          return await request(all[index % count]);
        } catch (error) {
          if (!isPassing(error)) throw error;
          if (!(error instanceof Failure)) refused++;
          await setTimeout(30);
        }
      }
    },
  };
}

export type Servers = Awaited<ReturnType<typeof startServers>>;
