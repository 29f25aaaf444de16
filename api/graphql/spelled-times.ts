// The scalars turn every time into a number. Only the request itself still shows which were spelled out as dates.
import { type GraphQLResolveInfo, valueFromASTUntyped } from "graphql";
import type { WriteOptions } from "../engine/model/nouns.ts";

export type RawVariables = Readonly<Record<string, unknown>> | null | undefined;

interface RawSeries {
  times?: unknown[] | null;
  start?: unknown;
}

function rawSeries({ operation, fieldNodes }: GraphQLResolveInfo, given: RawVariables): RawSeries[] {
  const defaults = (operation.variableDefinitions ?? []).flatMap(({ variable, defaultValue }) =>
    defaultValue ? [[variable.name.value, valueFromASTUntyped(defaultValue)]] : [],
  );
  const argument = fieldNodes[0]?.arguments?.find(({ name }) => name.value === "series");
  const value = argument && valueFromASTUntyped(argument.value, { ...Object.fromEntries(defaults), ...given });
  // One item may stand for a list of it.
  return [value].flat() as RawSeries[];
}

/** For a field with the argument `series`. It reads the request only when it is first asked, which is seldom. */
export function spelledTimes(info: GraphQLResolveInfo, variables: RawVariables): WriteOptions["isSpelled"] {
  let all: RawSeries[] | undefined;
  return (series, index) => {
    all ??= rawSeries(info, variables);
    const { times, start } = all[series] as RawSeries;
    return typeof (start ?? times?.[index]) === "string";
  };
}
