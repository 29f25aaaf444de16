// The operations that run in TypeScript. Each gets whole, finished operands, and leaves them unchanged.

import type { HostOp } from "../../../language/formula/formula.ts";
import type { HostStep } from "./host-step.ts";
import { JSON_STEPS } from "./json.ts";
import { lookup } from "./lookup.ts";
import { sum } from "./sum.ts";
import { TEXT_STEPS } from "./text.ts";
import { TIME_STEPS } from "./time.ts";

export const HOST_STEPS: Record<HostOp, HostStep> = { ...TEXT_STEPS, ...TIME_STEPS, ...JSON_STEPS, lookup, sum };

export function isHostOp(op: string): op is HostOp {
  return Object.hasOwn(HOST_STEPS, op);
}
