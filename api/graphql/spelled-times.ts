// The scalars turn every time into a number. Only the request itself still shows which were spelled out as dates.
import { type GraphQLResolveInfo, valueFromASTUntyped } from "graphql";
import type { WriteOptions } from "../engine/model/nouns.ts";

export type RawVariables = Readonly<Record<string, unknown>> | null | undefined;

interface RawSeries {
  times?: unknown[] | null;
  start?: unknown;
}

function rawArgument({ operation, fieldNodes }: GraphQLResolveInfo, given: RawVariables, wanted: string): unknown {
  const defaults = (operation.variableDefinitions ?? []).flatMap(({ variable, defaultValue }) =>
    defaultValue ? [[variable.name.value, valueFromASTUntyped(defaultValue)]] : [],
  );
  const argument = fieldNodes[0]?.arguments?.find(({ name }) => name.value === wanted);
  return argument && valueFromASTUntyped(argument.value, { ...Object.fromEntries(defaults), ...given });
}

/** For a field with the argument `series`. It reads the request only when it is first asked, which is seldom. */
export function spelledTimes(info: GraphQLResolveInfo, variables: RawVariables): WriteOptions["isSpelled"] {
  let all: RawSeries[] | undefined;
  return (series, index) => {
    // One item may stand for a list of it.
    all ??= [rawArgument(info, variables, "series")].flat() as RawSeries[];
    const { times, start } = all[series] as RawSeries;
    return typeof (start ?? times?.[index]) === "string";
  };
}

/** The same for a field with the argument `times`. */
export function spelledRowTimes(info: GraphQLResolveInfo, variables: RawVariables): WriteOptions["isSpelled"] {
  let times: unknown[] | undefined;
  return (_, index) => {
    times ??= rawArgument(info, variables, "times") as unknown[];
    return typeof times[index] === "string";
  };
}
