// The scopes that each operation needs. They are checked in its resolver, so no transport can leave the check out.
import { defaultFieldResolver, type GraphQLFieldResolver, type GraphQLSchema } from "graphql";
import type { Scope } from "../keys/scopes.ts";
import type { Context } from "./context.ts";

type Needs = Readonly<Record<string, readonly Scope[]>>;

/** Every mutation. One that is left out needs `admin`, and fails a test. */
export const MUTATION_SCOPES: Needs = {
  derivationsSettle: [],
  samplesWrite: ["write"],
  rowsWrite: ["write"],
  componentsCreate: ["write"],
  componentsUpdate: ["write"],
  referenceLoad: ["write"],
  derivationsRederive: ["write"],
  componentCopy: ["write"],
  folderCopy: ["write"],
  ddlApply: ["admin"],
  componentsDelete: ["admin"],
  samplesDelete: ["admin"],
  referenceDelete: ["admin"],
  refusedMessagesClear: ["admin"],
  keyCreate: ["admin"],
  keyRevoke: ["admin"],
};

/** Other queries, and subscriptions, need `read`. */
export const QUERY_SCOPES: Needs = {
  currentKey: [],
  keys: ["admin"],
  // These run the caller's scripts, and Python has no sandbox.
  preview: ["admin"],
  ddlPlan: ["admin"],
};

type Resolver = GraphQLFieldResolver<unknown, Context>;

export function withScopesChecked(schema: GraphQLSchema): GraphQLSchema {
  const roots = [
    [schema.getMutationType(), MUTATION_SCOPES, "admin"],
    [schema.getQueryType(), QUERY_SCOPES, "read"],
    [schema.getSubscriptionType(), {} as Needs, "read"],
  ] as const;
  for (const [type, needs, otherwise] of roots) {
    for (const field of Object.values(type?.getFields() ?? {})) {
      const [action, scopes] = [`\`${field.name}\``, needs[field.name] ?? [otherwise]];
      const checked =
        (resolve: Resolver): Resolver =>
        (source, args, context, info) => {
          context.caller.require(action, ...scopes);
          return resolve(source, args, context, info);
        };
      field.resolve = checked(field.resolve ?? defaultFieldResolver);
      field.subscribe &&= checked(field.subscribe);
    }
  }
  return schema;
}
