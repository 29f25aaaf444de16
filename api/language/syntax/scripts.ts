// A script is written once, and stands for a derived column for each of its outputs.
import { Mistake } from "../mistakes.ts";
import type { ColumnSyntax, ScriptSyntax, Word } from "./tree.ts";

export function scriptOf(name: Word, clauses: ScriptSyntax["clauses"], text: string): ScriptSyntax {
  const { LANGUAGE, OUTPUTS, AS } = clauses;
  const lacking = (clause: string) => new Mistake(`the script \`${name.text}\` needs ${clause}`, name.offset);
  if (!LANGUAGE) throw lacking("LANGUAGE js or LANGUAGE python");
  if (!OUTPUTS?.value.length) throw lacking("an output: OUTPUTS (name DOUBLE)");
  if (!AS) throw lacking("its code: AS $$ ... $$");
  return { name, language: LANGUAGE.value, code: AS.value, outputs: OUTPUTS.value, clauses, text };
}

export function columnsOfScript(script: ScriptSyntax): ColumnSyntax[] {
  const { REGULAR, INTERVAL, POINT, SERIES, AS, ...shared } = script.clauses;
  const DERIVED = { offset: script.name.offset, value: undefined };
  // A series script chooses its outputs' times, so they take no cycle from its inputs.
  const kind = SERIES && !INTERVAL && !POINT ? { REGULAR: SERIES } : { REGULAR, INTERVAL, POINT };
  return script.outputs.map(({ name, type, clauses }) => {
    const hasKind = clauses.REGULAR || clauses.INTERVAL || clauses.POINT;
    return {
      name,
      type,
      clauses: { DERIVED, ...shared, ...(!hasKind && kind), ...clauses },
      text: script.text,
      script,
    };
  });
}
