// The position of each number in a head, as assembly/heads.ts lays it out.
export const HEAD = {
  component: 0,
  version: 1,
  stamp: 2,
  count: 3,
  first: 4,
  last: 5,
  tailFrom: 6,
  modifiedAt: 7,
  rowsFrom: 8,
  rowsTo: 9,
  reach: 10,
  clockedFrom: 11,
  clockedTo: 12,
  ranAt: 13,
  runMs: 14,
  runRows: 15,
  waiting: 16,
  hasNotes: 17,
  isChanged: 18,
  tail: 19,
} as const;

export const HEAD_CELLS = 20;
