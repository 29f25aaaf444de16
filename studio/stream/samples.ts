// Reads samples as `headrace export` does, so that a link's unlinkings are among them.
import type { TypedDocumentNode } from "@graphql-typed-document-node/core";
import { parse } from "graphql";
import { createPageReader, type Source } from "../../api/client/pages.ts";
import type { Range } from "../../api/time/ranges.ts";
import { call } from "../api/client.ts";
import type { ShownStream } from "../ui/stream-page.tsx";

const client = {
  call: <Data>(query: string, variables: object = {}) =>
    call(parse(query) as TypedDocumentNode<Data, object>, variables),
};

/** The first samples of a range. `next` is infinite if there are no more. */
export async function readSamples({ ref, column, count }: ShownStream, range: Range, size: number): Promise<Source> {
  const canUnlink = Boolean(column.references) && !column.cycle;
  const source = { ref, canUnlink, count, usualValue: { characters: 0 }, next: range.from, times: [], values: [] };
  await createPageReader(client, { to: range.to })([source], () => size);
  return source;
}
