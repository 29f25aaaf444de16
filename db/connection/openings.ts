// How each kind of transaction begins. LOCK TABLE takes no snapshot, so what follows sees all that it waited for.

const SNAPSHOT = "set transaction isolation level repeatable read";

export const READING = `${SNAPSHOT}, read only`;

/** Definitions and components stay as they are until the commit. */
export const WRITING = `${SNAPSHOT}; lock table catalog in row share mode`;

/** Waits for all writes and derivers, and holds off new ones. Reads go on. */
export const RESTRUCTURING = "lock table catalog in exclusive mode";

/** For long work that takes the lock of `RESTRUCTURING` only at its end. Each statement sees all commits before it. */
export const NO_SNAPSHOT = "set transaction isolation level read committed";

/** Changes nothing, but fails where a write would. */
export const TRIAL_OF_WRITING = "delete from deriver where false";
