// Parses a query within the limits on its text, before validation spends time on it.
import { maxDepthRule } from "@escape.tech/graphql-armor-max-depth";
import { MaxTokensParserWLexer } from "@escape.tech/graphql-armor-max-tokens";
import { type DocumentNode, GraphQLError, Kind, type SelectionSetNode, type Source, validate } from "graphql";
import { cite, Refusal } from "../errors.ts";
import { MAX_QUERY_DEPTH, MAX_QUERY_LENGTH, MAX_QUERY_REPEATS, MAX_QUERY_TOKENS } from "../limits.ts";
import { costOf, refuseCost } from "./cost.ts";
import { schema } from "./schema.ts";

function refuse(message: string): never {
  throw new Refusal("LIMIT_EXCEEDED", `The query ${message}`);
}

const IN_VARIABLES = "Pass its data in variables, or split it.";
const tooLong = () => refuse(`has more tokens than ${cite({ MAX_QUERY_TOKENS })}. ${IN_VARIABLES}`);
const tooDeep = () => refuse(`nests deeper than ${cite({ MAX_QUERY_DEPTH })}. Ask in several steps.`);

const depthRule = maxDepthRule({
  n: MAX_QUERY_DEPTH,
  flattenFragments: true,
  ignoreIntrospection: false,
  onReject: [tooDeep],
});

interface Place {
  selections: number;
  inside: Map<string, Place>;
}

const newPlace = (): Place => ({ selections: 0, inside: new Map() });

/** Validation compares each selection with every other that lands in the same place of the answer. */
function refuseRepeats({ definitions }: DocumentNode): void {
  let repeats = 0;
  function enter({ selections }: SelectionSetNode, place: Place): void {
    for (const selection of selections) {
      const key = selection.kind === Kind.FIELD ? (selection.alias ?? selection.name).value : "...";
      const inner = place.inside.get(key) ?? newPlace();
      place.inside.set(key, inner);
      repeats += inner.selections++;
      if ("selectionSet" in selection && selection.selectionSet)
        enter(selection.selectionSet, selection.kind === Kind.FIELD ? inner : place);
    }
  }
  const root = newPlace();
  for (const definition of definitions) if ("selectionSet" in definition) enter(definition.selectionSet, root);
  if (repeats <= MAX_QUERY_REPEATS) return;
  refuse(`has ${repeats} pairs of like selections, more than ${cite({ MAX_QUERY_REPEATS })}. Select each field once.`);
}

function parseAndMeasure(text: string): DocumentNode {
  if (text.length > MAX_QUERY_LENGTH) refuse(`has more characters than ${cite({ MAX_QUERY_LENGTH })}. ${IN_VARIABLES}`);
  const document = new MaxTokensParserWLexer(text, { n: MAX_QUERY_TOKENS, onReject: [tooLong] }).parseDocument();
  refuseRepeats(document);
  validate(schema, document, [depthRule]);
  refuseCost(costOf(document));
  return document;
}

/** Throws a `GraphQLError`, as `parse` does. */
export function parseQuery(source: string | Source): DocumentNode {
  try {
    try {
      return parseAndMeasure(typeof source === "string" ? source : source.body);
    } catch (error) {
      // The parser recurses, so the deepest nesting ends its stack before it can be measured.
      throw error instanceof RangeError ? tooDeep() : error;
    }
  } catch (error) {
    throw error instanceof Refusal ? new GraphQLError(error.message, { originalError: error }) : error;
  }
}
