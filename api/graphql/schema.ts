import "./scalars.ts";
import "./calendar.ts";
import "./control.ts";
import "./copy.ts";
import "./derivation.ts";
import "./latest.ts";
import "./reference.ts";
import "./sample.ts";
import { builder } from "./builder.ts";

export const schema = builder.toSchema();
