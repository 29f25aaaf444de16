// Asks about many streams in each request.
import type { StreamRef } from "../engine/model/nouns.ts";
import { Refusal } from "../errors.ts";
import { EXPORT_BATCH_STREAMS } from "../limits.ts";
import type { Client } from "./client.ts";

/** A field's selection on a stream, and the variables that it uses, as name: [type, value]. */
interface Question {
  ref: StreamRef;
  field: string;
  variables: Record<string, [string, unknown]>;
}

export async function ask<Item, Answer>(
  client: Pick<Client, "call">,
  items: Item[],
  questionOf: (item: Item, index: number) => Question,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (let start = 0; start < items.length; start += EXPORT_BATCH_STREAMS) {
    const questions = items.slice(start, start + EXPORT_BATCH_STREAMS).map(questionOf);
    const variables = new Map(questions.flatMap((question) => Object.entries(question.variables)));
    for (const [i, { ref }] of questions.entries()) variables.set(`ref${i}`, ["StreamRef!", ref]);
    const declarations = Array.from(variables, ([name, [type]]) => `$${name}: ${type}`);
    const fields = questions.map(({ field }, i) => `s${i}: stream(ref: $ref${i}) { answer: ${field} }`);
    const data = await client.call<Record<string, { answer: Answer } | null>>(
      `query (${declarations.join(", ")}) { ${fields.join(" ")} }`,
      Object.fromEntries(Array.from(variables, ([name, [, value]]) => [name, value])),
    );
    for (const [i, { ref }] of questions.entries()) {
      const stream = data[`s${i}`];
      if (!stream) throw new Refusal("NOT_FOUND", `${ref.template} has no component "${ref.component}".`);
      answers.push(stream.answer);
    }
  }
  return answers;
}
