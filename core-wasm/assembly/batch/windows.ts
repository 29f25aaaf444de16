// One target's windows that hold a sample, in order.

/** core-wasm/batch/fans.ts writes it too. */
@unmanaged
export class Windows {
  starts: usize = 0;
  values: usize = 0;
  extras: usize = 0;
  /** The last millisecond of each one's last sample. */
  lasts: usize = 0;
  /** What the variable's function makes of each. */
  results: usize = 0;
  count: i32 = 0;
}
