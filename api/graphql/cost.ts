// A query's cost is about the number of fields in its answer. Lists are charged as they turn out, before their items are
// resolved: a guess from the text would have to assume the worst of every `first`, and of lists that have none.

import {
  type DocumentNode,
  defaultFieldResolver,
  type FragmentDefinitionNode,
  type GraphQLField,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isIntrospectionType,
  isListType,
  isObjectType,
  Kind,
  type SelectionNode,
  type SelectionSetNode,
} from "graphql";
import { cite, Refusal } from "../errors.ts";
import { MAX_PAGE_SIZE, MAX_QUERY_COST } from "../limits.ts";
import type { Hold } from "../memory.ts";

/** Introspection's lists are not ours to charge, so it costs about what the whole schema does. */
const INTROSPECTION_COST: Record<string, number> = { __schema: 10_000, __type: 500 };

/** A page is fetched before its items can be counted, so asking for one costs a share of its `first`. */
const COST_OF_ITEM_ASKED = 0.1;

/** The heap that a field takes until the answer is sent. */
export const BYTES_PER_COST = 250;

type Fragments = Record<string, FragmentDefinitionNode>;

const known = new WeakMap<SelectionSetNode, number>();

/** With fragments spelt out, and each list taken as one item. */
function fieldsIn(set: SelectionSetNode | undefined, fragments: Fragments): number {
  if (!set) return 0;
  let count = known.get(set);
  if (count === undefined) {
    // Ends a loop of fragments, which validation refuses.
    known.set(set, 0);
    count = set.selections.reduce((sum, selection) => sum + fieldsOf(selection, fragments), 0);
    known.set(set, count);
  }
  return count;
}

function fieldsOf(selection: SelectionNode, fragments: Fragments): number {
  if (selection.kind === Kind.FRAGMENT_SPREAD)
    return fieldsIn(fragments[selection.name.value]?.selectionSet, fragments);
  const inner = fieldsIn(selection.selectionSet, fragments);
  if (selection.kind === Kind.INLINE_FRAGMENT) return inner;
  const name = selection.name.value;
  return inner + (Object.hasOwn(INTROSPECTION_COST, name) ? (INTROSPECTION_COST[name] as number) : 1);
}

/** Of its dearest operation or fragment, before any list is charged. */
export function costOf({ definitions }: DocumentNode): number {
  const fragments = Object.fromEntries(
    definitions.filter((one) => one.kind === Kind.FRAGMENT_DEFINITION).map((one) => [one.name.value, one]),
  );
  return definitions.reduce(
    (most, one) => ("selectionSet" in one ? Math.max(most, fieldsIn(one.selectionSet, fragments)) : most),
    0,
  );
}

export function refuseCost(cost: number): void {
  if (cost <= MAX_QUERY_COST) return;
  const fix = "Ask for fewer fields, or give its lists a smaller `first`.";
  throw new Refusal("LIMIT_EXCEEDED", `The query costs more than ${cite({ MAX_QUERY_COST })}. ${fix}`);
}

interface Costing {
  spent: { cost: number; hold: Hold };
}

function charge({ spent }: Costing, cost: number): void {
  spent.cost += cost;
  refuseCost(spent.cost);
  spent.hold.grow(cost * BYTES_PER_COST);
}

function chargeItems(items: unknown, context: Costing, { fieldNodes, fragments }: GraphQLResolveInfo): unknown {
  const each = fieldNodes.reduce((sum, { selectionSet }) => sum + fieldsIn(selectionSet, fragments), 0);
  if (Array.isArray(items)) charge(context, items.length * each);
  return items;
}

function chargeField(field: GraphQLField<unknown, Costing>): void {
  const type = getNamedType(field.type);
  const isList = isListType(getNullableType(field.type)) && isObjectType(type);
  // Samples have an allowance of their own.
  const isPaged =
    field.args.some(({ name }) => name === "first") && !/^(SamplePage|DrillPage|Preview)$/.test(type.name);
  if (!isList && !isPaged) return;
  const resolve = field.resolve ?? defaultFieldResolver;
  field.resolve = (source, args, context, info) => {
    // A `first` that is out of range has its own refusal.
    if (isPaged && args.first > 0 && args.first <= MAX_PAGE_SIZE) charge(context, args.first * COST_OF_ITEM_ASKED);
    const result = resolve(source, args, context, info);
    if (!isList) return result;
    return result instanceof Promise
      ? result.then((items) => chargeItems(items, context, info))
      : chargeItems(result, context, info);
  };
}

export function withCosts(schema: GraphQLSchema): GraphQLSchema {
  for (const type of Object.values(schema.getTypeMap())) {
    if (isObjectType(type) && !isIntrospectionType(type)) Object.values(type.getFields()).forEach(chargeField);
  }
  return schema;
}
