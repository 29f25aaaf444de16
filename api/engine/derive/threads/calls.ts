// What a deriver's thread and the thread that serves requests ask of each other.
import type { Invitation } from "../../../../db/connection/database.ts";
import type { ScriptLanguage } from "../../../language/definitions.ts";
import type { Message, Reply } from "../../../scripts/protocol.ts";
import type { Updates } from "../../model/update.ts";
import type { Batch } from "../batch.ts";
import type { Seat } from "../choice.ts";
import type { Deriver, DeriverEvents } from "../deriver.ts";
import type { Suspect } from "../poison.ts";

export interface Setup {
  seat: Seat;
  maxIntervals: number | undefined;
  logLevel: string;
  /** Otherwise it asks for the time in each transaction. */
  usesSystemClock: boolean;
  /** Cells in shared memory. The thread raises `pulse` for as long as its event loop turns. */
  haste: Int32Array;
  pulse: Int32Array;
  /** Set if the thread before it died: it then tells of each batch, in case that is what kills it. */
  isReplacement: boolean;
  suspect: Suspect | null;
}

export interface WorkerSide extends Pick<Deriver, "derive" | "close"> {
  start(invitation: Invitation, setup: Setup): Promise<void>;
}

export interface ServerSide extends DeriverEvents {
  now(): number;
  log(line: string): void;
  publish(updates: Updates | null): void;
  callScript(script: number, language: ScriptLanguage, frame: Uint8Array): Promise<Message<Reply>>;
  onSuspect(batch: Batch | null): void;
}
