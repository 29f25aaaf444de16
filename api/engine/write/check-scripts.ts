// Refuses DDL with a script that does not compile, before any lock is taken.
import { refusalOf, scriptsIn } from "../../language/apply.ts";
import { languageOf } from "../../language/check/scripts.ts";
import { Mistake } from "../../language/mistakes.ts";
import type { ScriptSyntax, Word } from "../../language/syntax/tree.ts";
import { callFrame, type Runner } from "../../scripts/runner.ts";
import { UTC } from "../../time/zones.ts";

const portOf = ({ name }: { name: Word }) => ({ name: name.text, kind: "number" as const });

async function checkCode(runner: Runner, script: ScriptSyntax): Promise<void> {
  const { name, code, outputs, clauses } = script;
  const language = languageOf(script);
  const inputs = clauses.DEPENDS?.value.map(portOf) ?? [];
  const program = { source: code.text, inputs, outputs: outputs.map(portOf) };
  const frame = callFrame(language, { mode: "check", program, zone: UTC, texts: [], state: null, lines: 0 }, []);
  const { error } = (await runner.run(language, frame)).header;
  if (!error) return;
  if (error.line === null)
    throw new Mistake(`the script \`${name.text}\` cannot be checked: ${error.message}`, script.language.offset);
  const lines = code.text.trimEnd().split("\n").slice(0, error.line);
  const offset = code.offset + lines.join("\n").length - (lines.at(-1) ?? "").trimStart().length;
  throw new Mistake(`in line ${lines.length} of the script \`${name.text}\`, ${error.message}`, offset);
}

/** `checkRest` is asked first, since a clash of names reads better in its words than as a syntax error. */
export async function checkScripts(runner: Runner, sql: string, checkRest: () => Promise<unknown>): Promise<void> {
  if (!sql.includes("$$")) return;
  await checkRest();
  try {
    for (const script of scriptsIn(sql)) await checkCode(runner, script);
  } catch (error) {
    throw error instanceof Mistake ? refusalOf(error, sql) : error;
  }
}
