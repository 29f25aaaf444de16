// The heads of a batch of streams lie side by side, so that kernels read and change them without the host.

/** As the host's `Head`. core-wasm/heads.ts has the same fields in the same order. */
@unmanaged
export class Head {
  component: f64 = 0;
  version: f64 = 0;
  stamp: f64 = 0;
  count: f64 = 0;
  first: f64 = 0;
  last: f64 = 0;
  tailFrom: f64 = 0;
  modifiedAt: f64 = 0;
  /** The times of a derived stream's rows. Empty if it has none. */
  rowsFrom: f64 = 0;
  rowsTo: f64 = 0;
  /** -Infinity if it has reached nothing. */
  reach: f64 = 0;
  /** Between these its reach is the clock. Empty if it never is. */
  clockedFrom: f64 = 0;
  clockedTo: f64 = 0;
  /** Of its last run. -Infinity if there was none. */
  ranAt: f64 = 0;
  runMs: f64 = 0;
  runRows: f64 = 0;
  /** 1 while it waits for an input that is behind the others. */
  waiting: f64 = 0;
  /** 1 if the host holds more about it, such as an error or a notice. Only the host may then record a run of it. */
  hasNotes: f64 = 0;
  /** 1 once it has to be saved. */
  isChanged: f64 = 0;
  /** The address and the length of its tail, which is a chunk. The length is 0 if it has none. */
  tail: u32 = 0;
  tailBytes: u32 = 0;
}

export function headAt(heads: usize, index: i32): Head {
  return changetype<Head>(heads + <usize>index * offsetof<Head>());
}
