import { Mistake } from "../mistakes.ts";
import type { Select, Word } from "../syntax/tree.ts";
import { expectTable, hopForward, hopInReverse, hopToComponent, type Walk } from "./hops.ts";
import type { Scope } from "./scope.ts";

const PARAMETERS = ["_component_uid", "_component_id"];
const OWN_COMPONENT = [...PARAMETERS, "cuid"];

const isOwnComponent = (word: Word): boolean => OWN_COMPONENT.includes(word.text.toLowerCase());

/** Walks from the innermost `SELECT` outward, and gives the name of the stream to read. */
export function walkResolutionSql(scope: Scope, walk: Walk, select: Select): Word {
  if (!select.stream) {
    const { text, offset } = select.selected;
    throw new Mistake(`the outer SELECT also names the stream to read: SELECT ${text}, 'stream'`, offset);
  }
  walkSelect(scope, walk, select);
  return select.stream;
}

function walkSelect(scope: Scope, walk: Walk, select: Select): void {
  walkOperand(scope, walk, select);
  if (isOwnComponent(select.compared)) expectTable(walk, select.table);
  else hopInReverse(scope, walk, select.table, select.compared);
  if (!isOwnComponent(select.selected)) hopForward(scope, walk, select.selected);
}

function walkOperand(scope: Scope, walk: Walk, { table, compared, operand }: Select): void {
  if (operand.kind === "select") {
    const { stream } = operand.select;
    if (stream) throw new Mistake(`only the outer SELECT names a stream; remove '${stream.text}'`, stream.offset);
    walkSelect(scope, walk, operand.select);
  } else if (operand.kind === "id") {
    const template = scope.table(table);
    const holder = isOwnComponent(compared) ? template : scope.stream(template, compared).references;
    hopToComponent(walk, holder ?? template, operand.word);
  } else if (!PARAMETERS.includes(operand.word.text.toLowerCase())) {
    throw new Mistake(`no parameter \`@${operand.word.text}\`; this component is @_component_uid`, operand.word.offset);
  }
}
