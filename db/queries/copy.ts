// COPY's binary format.
import type { Transaction } from "../connection/database.ts";

const HEADER = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");
const TRAILER = Buffer.from([0xff, 0xff]);
const FIXED_BYTES = { int4: 4, int8: 8, float8: 8 };

/** `bytes` fills a `bytea`, or a `text` with its UTF-8. */
type FieldType = keyof typeof FIXED_BYTES | "bytes";
type Cell = number | Uint8Array;

const sizeOf = (type: FieldType, cell: Cell) => (type === "bytes" ? (cell as Uint8Array).length : FIXED_BYTES[type]);

function writeCell(buffer: Buffer, view: DataView, at: number, type: FieldType, cell: Cell): void {
  if (typeof cell !== "number") buffer.set(cell, at);
  else if (type === "int4") view.setInt32(at, cell);
  else if (type === "int8") view.setBigInt64(at, BigInt(cell));
  else view.setFloat64(at, cell);
}

/** Inserts rows that are in this format already. */
export const copyEncodedRows = (tx: Transaction, tableAndColumns: string, rows: Buffer): Promise<void> =>
  tx.copyInto(tableAndColumns, Buffer.concat([HEADER, rows, TRAILER]));

/** Inserts a row of `text` and `bytea`, each of which is given in parts. */
export function copyOneRow(tx: Transaction, table: string, fields: readonly (readonly Uint8Array[])[]): Promise<void> {
  const count = Buffer.allocUnsafe(2);
  count.writeInt16BE(fields.length);
  const withLengths = fields.flatMap((parts) => {
    const length = Buffer.allocUnsafe(4);
    length.writeInt32BE(parts.reduce((sum, part) => sum + part.length, 0));
    return [length, ...parts];
  });
  return tx.copyInto(table, Buffer.concat([HEADER, count, ...withLengths, TRAILER]));
}

/** Inserts the fields that `types` names, which are in the order of the table's listed columns. */
export async function copyRows<Field extends string>(
  tx: Transaction,
  tableAndColumns: string,
  rows: readonly Record<NoInfer<Field>, Cell>[],
  types: Record<Field, FieldType>,
): Promise<void> {
  if (rows.length === 0) return;
  const fields = Object.entries(types) as [Field, FieldType][];
  // A row is a count of fields, then each field after its length. A count of -1 ends the rows.
  let size = HEADER.length + rows.length * (2 + fields.length * 4) + 2;
  for (const row of rows) for (const [field, type] of fields) size += sizeOf(type, row[field]);
  const buffer = Buffer.allocUnsafe(size);
  const view = new DataView(buffer.buffer, buffer.byteOffset, size);
  let at = HEADER.copy(buffer);
  for (const row of rows) {
    at = buffer.writeInt16BE(fields.length, at);
    for (const [field, type] of fields) {
      const length = sizeOf(type, row[field]);
      at = buffer.writeInt32BE(length, at);
      writeCell(buffer, view, at, type, row[field]);
      at += length;
    }
  }
  buffer.writeInt16BE(-1, at);
  await tx.copyInto(tableAndColumns, buffer);
}
