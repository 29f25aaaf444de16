// Updates as the payloads of notifications.
import { MAX_PAYLOAD_BYTES } from "../../../db/connection/notifications.ts";
import type { Update } from "../model/update.ts";

/** JSON spells the infinite ends of an empty range as null. */
type Row = [
  derived: number,
  template: string,
  stream: string,
  component: string | null,
  deleted: number,
  from: number | null,
  to: number | null,
];

export interface Message {
  sender: string;
  /** Null says that some were lost. */
  updates: Update[] | null;
}

const payloadOf = (sender: string, rows: string) => `[${JSON.stringify(sender)},${rows}]`;

export function encodeMessage({ sender, updates }: Message): string[] {
  if (!updates) return [payloadOf(sender, "null")];
  const room = MAX_PAYLOAD_BYTES - payloadOf(sender, "[]").length;
  const parts: string[][] = [];
  let free = 0;
  for (const { derived, template, stream, component, deleted, from, to } of updates) {
    const row = JSON.stringify([+derived, template, stream, component, +deleted, from, to] satisfies Row);
    const bytes = Buffer.byteLength(row) + 1;
    if (bytes > free) {
      parts.push([]);
      free = room;
    }
    parts.at(-1)?.push(row);
    free -= bytes;
  }
  return parts.map((rows) => payloadOf(sender, `[${rows.join()}]`));
}

export function decodeMessage(payload: string): Message {
  const [sender, rows]: [string, Row[] | null] = JSON.parse(payload);
  const updates = rows?.map(([derived, template, stream, component, deleted, from, to]) => ({
    derived: derived === 1,
    template,
    stream,
    component,
    deleted: deleted === 1,
    from: from ?? Infinity,
    to: to ?? -Infinity,
  }));
  return { sender, updates: updates ?? null };
}
