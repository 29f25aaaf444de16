// An objection is a check that refuses a new definition, but that a stored one need not pass: an earlier release took it.
import type { Catalog, Objection } from "./definitions.ts";

/** The first that `before` did not have, so that a stored definition blocks nothing and can be applied again. */
export const newObjection = (before: Catalog, after: Catalog): Objection | undefined =>
  after.objections.find(
    ({ subject, message }) => !before.objections.some((old) => old.subject === subject && old.message === message),
  );
