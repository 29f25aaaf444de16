// When one statement fails, every statement started behind it fails too, and their caller may never come to await them.
// Their promises are drizzle's and the caller's, out of our reach, so Node would end the process over an error that the
// transaction reports anyway.

const reported = new WeakSet<Error>();

const isReported = (error: unknown): boolean =>
  error instanceof Error && (reported.has(error) || isReported(error.cause));

function crashUnlessReported(reason: unknown): void {
  if (!isReported(reason)) throw reason;
}

/** From now on this error may go unhandled. Any other unhandled rejection still ends the process. */
export function reportedByTransaction(error: Error): Error {
  if (!process.listeners("unhandledRejection").includes(crashUnlessReported)) {
    process.on("unhandledRejection", crashUnlessReported);
  }
  reported.add(error);
  return error;
}
