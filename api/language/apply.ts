import { cite, Refusal } from "../errors.ts";
import { MAX_DDL_LENGTH } from "../limits.ts";
import { checkCatalog } from "./check/catalog.ts";
import { Broken, InUse } from "./check/scope.ts";
import type { Catalog } from "./definitions.ts";
import { applyStatement } from "./draft.ts";
import { Mistake, OverLimit } from "./mistakes.ts";
import { newObjection } from "./objections.ts";
import { draftOf } from "./stored.ts";
import { parseDdl } from "./syntax/parser.ts";
import type { ScriptSyntax, Statement } from "./syntax/tree.ts";

/**
 * Applies all of a script or none of it. Gives the new catalog and the number of statements, or throws a `Refusal`.
 * A kicker that names no start begins at `now`.
 */
export function applyDdl(catalog: Catalog, sql: string, now: number): { catalog: Catalog; statements: number } {
  try {
    if (sql.length > MAX_DDL_LENGTH) {
      throw new OverLimit(`this DDL is longer than ${cite({ MAX_DDL_LENGTH })}; apply it in parts`, 0);
    }
    const statements = parseDdl(sql);
    const outcome = attempt(catalog, statements, now);
    if (outcome instanceof Broken) {
      throw new Mistake(`this breaks ${outcome.message}`, culpritOffset(catalog, statements, now, outcome));
    }
    if (outcome instanceof Mistake) throw outcome;
    return { catalog: outcome, statements: statements.length };
  } catch (error) {
    throw error instanceof Mistake ? refusalOf(error, sql) : error;
  }
}

function attempt(catalog: Catalog, statements: Statement[], now: number): Catalog | Mistake | Broken {
  const draft = draftOf(catalog);
  try {
    for (const statement of statements) applyStatement(draft, statement, now);
    const after = checkCatalog(draft);
    const objection = newObjection(catalog, after);
    if (!objection) return after;
    const { subject, message, offset } = objection;
    return offset === null ? new Broken(`\`${subject}\`: ${message}`) : new Mistake(message, offset);
  } catch (error) {
    if (error instanceof Mistake || error instanceof Broken) return error;
    throw error;
  }
}

/** Bisects for the statement from which on the script breaks the definition in this way. */
function culpritOffset(catalog: Catalog, statements: Statement[], now: number, broken: Broken): number {
  let harmless = 0;
  let harmful = statements.length;
  while (harmful - harmless > 1) {
    const middle = (harmless + harmful) >> 1;
    const outcome = attempt(catalog, statements.slice(0, middle), now);
    if (outcome instanceof Broken && outcome.message === broken.message) harmful = middle;
    else harmless = middle;
  }
  // An addition breaks nothing: it can only complete an earlier change that names it.
  return (
    statements.slice(0, harmful).findLast(({ kind }) => ["alterColumn", "alterScript", "set"].includes(kind))?.offset ??
    0
  );
}

export function refusalOf(mistake: Mistake, sql: string): Refusal {
  const lines = sql.slice(0, mistake.offset).split(/\r\n?|\n/);
  const line = lines.length;
  const column = [...(lines.at(-1) ?? "")].length + 1;
  const code = mistake instanceof InUse ? "IN_USE" : mistake instanceof OverLimit ? "LIMIT_EXCEEDED" : "BAD_DEFINITION";
  return new Refusal(code, `line ${line}, column ${column}: ${mistake.message}`, { line, column });
}

/** The scripts that the statements write, which only their own languages can check. */
export function scriptsIn(sql: string): ScriptSyntax[] {
  const scripts = parseDdl(sql).flatMap((statement) => {
    if ("script" in statement) return statement.script;
    return statement.kind === "createTable" ? statement.columns.flatMap(({ script }) => script ?? []) : [];
  });
  return [...new Set(scripts)];
}
