// The rows of a derived stream that went wrong are kept as hidden streams, one for each cause, under negative column
// ids. So a repair clears exactly the faults that it removes, and each one's head gives its count and range. The
// samples of any stream that a fan leaves out are kept in the same way.

/** A cause's position is stored, so new ones go at the end. */
export const CAUSES = [
  "severalMembers",
  "notFinite",
  "misfit",
  "unpromoted",
  "counterGlitch",
  "counterCorrection",
  "beforeFirstLoad",
  "counterExchange",
  "sharedInterval",
  "noLink",
  "unknownTarget",
  "noValueYet",
  "missingKey",
  "changeInWindow",
  "leftOutNoLink",
  "leftOutUnknownTarget",
] as const;

export type Cause = (typeof CAUSES)[number];

export const ROOM_FOR_CAUSES = 32;

export const faultColumn = (column: number, cause: Cause): number =>
  -(column * ROOM_FOR_CAUSES + CAUSES.indexOf(cause));

export const faultColumnsOf = (column: number): number[] => CAUSES.map((cause) => faultColumn(column, cause));

/** The column whose faults a hidden one holds. Any other is its own. */
export const ownerOfColumn = (column: number): number => (column < 0 ? Math.floor(-column / ROOM_FOR_CAUSES) : column);
