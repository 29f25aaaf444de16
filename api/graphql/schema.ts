import "./scalars.ts";
import "./calendar.ts";
import "./copy.ts";
import "./derivation.ts";
import "./reference.ts";
import "./sample.ts";
import { builder } from "./builder.ts";

export const schema = builder.toSchema();
