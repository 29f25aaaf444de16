// Reads many streams in each request.
import type { StreamRef } from "../../engine/api.ts";
import { Refusal } from "../../errors.ts";
import { EXPORT_BATCH_STREAMS } from "../../limits.ts";
import type { Client } from "../client.ts";
import type { Page } from "../operations.ts";

/** A stream, and its samples that are read but not yet printed. */
export interface Source {
  ref: StreamRef;
  /** Of all its stored samples. */
  count: number;
  /** Where its next page starts: -Infinity at the beginning of time, and Infinity when there is none. */
  next: number;
  times: number[];
  values: unknown[];
}

export interface PageOptions {
  to: number | null;
  cycle?: string;
  function?: string;
  per?: string;
}

/** Adds a page to each source. */
export type PageReader = (sources: Source[], sizeOf: (source: Source) => number) => Promise<void>;

/** A field's selection on a stream, and the variables that it uses, as name: [type, value]. */
interface Question {
  ref: StreamRef;
  field: string;
  variables: Record<string, [string, unknown]>;
}

async function ask<Item, Answer>(
  client: Client,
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

export const countSamples = (client: Client, refs: StreamRef[]): Promise<number[]> =>
  ask(client, refs, (ref) => ({ ref, field: "count", variables: {} }));

export function createPageReader(client: Client, options: PageOptions): PageReader {
  const shared = "to: $to, cycle: $cycle, function: $function, per: $per";
  return async (sources, sizeOf) => {
    const pages = await ask<Source, Page>(client, sources, (source, i) => ({
      ref: source.ref,
      field: `samples(from: $from${i}, first: $first${i}, ${shared}) { times values next }`,
      variables: {
        [`from${i}`]: ["Instant", Number.isFinite(source.next) ? source.next : null],
        [`first${i}`]: ["Int!", sizeOf(source)],
        to: ["Instant", options.to],
        cycle: ["String", options.cycle],
        function: ["RollupFunction", options.function],
        per: ["String", options.per],
      },
    }));
    for (const [i, source] of sources.entries()) {
      const { times, values, next } = pages[i] as Page;
      source.times = source.times.concat(times);
      source.values = source.values.concat(values);
      source.next = next === null ? Infinity : Date.parse(next);
    }
  };
}
