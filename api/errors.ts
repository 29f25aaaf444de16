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
  | "FORBIDDEN";

/** The caller's mistake. The message names the value and the fix; `details` join the code in the error's extensions. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}
