import "./scalars.ts";
import "./blocker.ts";
import "./calendar.ts";
import "./control.ts";
import "./copy.ts";
import "./derivation.ts";
import "./latest.ts";
import "./link.ts";
import "./fleet.ts";
import "./notice.ts";
import "./reference.ts";
import "./sample.ts";
import "./subscription.ts";
import "./variable.ts";
import { builder } from "./builder.ts";

export const schema = builder.toSchema();
