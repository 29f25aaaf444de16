import { withoutKeys } from "./keys/redact.ts";

export type RefusalCode =
  | "BAD_DEFINITION"
  | "BAD_VALUE"
  | "OFF_GRID"
  | "READ_ONLY"
  | "NOT_FOUND"
  | "IN_USE"
  | "INCOMPATIBLE_TYPES"
  | "LIMIT_EXCEEDED"
  | "REFETCH"
  | "UNAUTHENTICATED"
  | "FORBIDDEN";

/** The caller's mistake. The message names the value and the fix; `details` join the code in the error's extensions. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(withoutKeys(message));
  }
}

/** Names a limit in a message: `cite({ MAX_NESTING })` is "MAX_NESTING (100)". */
export const cite = (limit: Record<string, number>): string =>
  Object.entries(limit)
    .map(([name, value]) => `${name} (${value})`)
    .join(" and ");

/** For a request that is sound, but that the server has no room for now. */
export const busy = (cause: string): Refusal =>
  new Refusal("LIMIT_EXCEEDED", `${cause} Send the same again in a moment.`, { retryable: true });

export const isBusy = (error: unknown): boolean => error instanceof Refusal && error.details.retryable === true;
