// What the server and a worker of either language say to each other: columns in, columns and printed lines out.
import type { Readable } from "node:stream";

/** How a script sees a column's cells. Text and JSON are numbers in the message's `texts`; NaN is null. */
export type Kind = "number" | "boolean" | "time" | "text" | "json";

export interface Port {
  name: string;
  kind: Kind;
  /** In series mode, a point is a plain value. */
  isPoint?: boolean;
  /** Its numbers are whole by their type, so Python gets integers. */
  isWhole?: boolean;
}

export interface Program {
  source: string;
  inputs: Port[];
  outputs: Port[];
  /** In series mode, Python gets a DataFrame for each variable. */
  frames?: boolean;
}

export interface Call {
  /**
   * `check` only compiles. For `rows`, the columns are the times and then each input's values. For `series`, they are
   * each page's start and end, and then for each input its times, its values, and each page's first and end index.
   */
  mode: "check" | "rows" | "series";
  program: Program;
  zone: string;
  texts: readonly string[];
  /** As the worker last gave it. */
  state: string | null;
  /** How many printed lines to keep. */
  lines: number;
  limits: { pageMs: number; callMs: number; memoryBytes: number; replyBytes: number; stateBytes: number; line: number };
}

export interface Printed {
  time: number;
  text: string;
}

export interface Mishap {
  message: string;
  line: number | null;
  /** Of the row or the page. */
  time: number | null;
}

/** For `rows`, the columns are each output's values. For `series`, they are each output's times and values. */
export interface Reply {
  texts: string[];
  state: string | null;
  /** How many pages it ran. It begins none after `callMs`, nor once the reply is large. */
  pages: number;
  printed: Printed[];
  /** The outputs that were given anything, even null. */
  assigned: string[];
  error: Mishap | null;
  /** The worker passed a limit, and must be replaced. */
  isSpent: boolean;
}

export interface Message<Header> {
  header: Header;
  columns: Float64Array[];
}

const PREFIX_BYTES = 8;
const CELL_BYTES = Float64Array.BYTES_PER_ELEMENT;

export const bytesOf = ({ buffer, byteOffset, byteLength }: Float64Array) =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** Two little-endian 32-bit lengths, the header and the columns' lengths as JSON, and then the columns. */
export function frameOf<Header>({ header, columns }: Message<Header>): Buffer {
  const json = Buffer.from(JSON.stringify([header, columns.map(({ length }) => length)]));
  const frame = Buffer.concat([Buffer.alloc(PREFIX_BYTES), json, ...columns.map(bytesOf)]);
  frame.writeUInt32LE(json.length, 0);
  frame.writeUInt32LE(frame.length - PREFIX_BYTES - json.length, 4);
  return frame;
}

function messageOf<Header>(frame: Buffer): Message<Header> {
  const cellsAt = PREFIX_BYTES + frame.readUInt32LE(0);
  const [header, lengths]: [Header, number[]] = JSON.parse(frame.toString("utf8", PREFIX_BYTES, cellsAt));
  const cells = new Float64Array((frame.length - cellsAt) / CELL_BYTES);
  bytesOf(cells).set(frame.subarray(cellsAt));
  let end = 0;
  const columns = lengths.map((length) => {
    end += length;
    return cells.subarray(end - length, end);
  });
  return { header, columns };
}

/** Each side waits for the other's message before it sends its next, so a read never holds parts of two. */
export async function* messagesFrom<Header>(stream: Readable): AsyncGenerator<Message<Header>> {
  let parts: Buffer[] = [];
  let [received, wanted] = [0, Infinity];
  for await (const part of stream) {
    parts.push(part);
    received += part.length;
    if (wanted === Infinity && received >= PREFIX_BYTES) {
      const prefix = Buffer.concat(parts, PREFIX_BYTES);
      wanted = PREFIX_BYTES + prefix.readUInt32LE(0) + prefix.readUInt32LE(4);
    }
    if (received < wanted) continue;
    const frame = Buffer.concat(parts);
    [parts, received, wanted] = [[], 0, Infinity];
    yield messageOf(frame);
  }
}
