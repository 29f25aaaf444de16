// A field takes kilobytes while it waits for the database, and again if it fails. A large query has very many.

import { defaultFieldResolver, GraphQLError, type GraphQLSchema, isIntrospectionType, isObjectType } from "graphql";
import { cite, Refusal } from "../errors.ts";
import { MAX_ERRORS } from "../limits.ts";
import type { Hold } from "../memory.ts";

/** Measured: its promises, its request to a loader, and its part of the statement. */
const WAITING_FIELD_BYTES = 3_500;

const MESSAGE = `More fields failed than ${cite({ MAX_ERRORS })}. The others are null, and not listed.`;

/** It has a path already, so the executor lists this same object for each field instead of making another. */
const MORE_FAILED = new GraphQLError(MESSAGE, { path: [], originalError: new Refusal("LIMIT_EXCEEDED", MESSAGE) });

interface Counting {
  spent: { errors: number; hold: Hold };
}

function fail(error: unknown, { spent }: Counting): never {
  throw ++spent.errors > MAX_ERRORS ? MORE_FAILED : error;
}

export function withRoomForFields(schema: GraphQLSchema): GraphQLSchema {
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || isIntrospectionType(type)) continue;
    // A mutation that has begun must not be refused. Mutations also run one at a time.
    const waitingBytes = type === schema.getMutationType() ? 0 : WAITING_FIELD_BYTES;
    for (const field of Object.values(type.getFields())) {
      const resolve = field.resolve ?? defaultFieldResolver;
      field.resolve = (source, args, context: Counting, info) => {
        try {
          const { hold } = context.spent;
          if (hold.refusal) throw hold.refusal;
          const result = resolve(source, args, context, info);
          if (!(result instanceof Promise)) return result;
          // It has begun, so a refusal stops only the fields after it.
          hold.tryToGrow(waitingBytes);
          return result.catch((error) => fail(error, context));
        } catch (error) {
          return fail(error, context);
        }
      };
    }
  }
  return schema;
}
