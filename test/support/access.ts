import { pino } from "pino";
import { openGate } from "../../api/keys/gate.ts";
import type { Database } from "../../db/connection/database.ts";

/** For parts of a server that a test puts together itself. It keeps to the keys that there are now. */
export async function accessTo(database: Database) {
  const gate = await openGate(database, { isExposed: false, clock: Date.now, log: pino({ level: "silent" }) });
  await gate.close();
  return { gate, reach: {} };
}
