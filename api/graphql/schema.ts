import "./scalars.ts";
import "./derivation.ts";
import "./sample.ts";
import { builder } from "./builder.ts";

export const schema = builder.toSchema();
