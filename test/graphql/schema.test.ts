import { type GraphQLNamedType, printSchema } from "graphql";
import { expect, test } from "vitest";
import { schema } from "../../api/graphql/schema.ts";

test("schema.graphql is what the code gives; `npm run schema` rewrites it", async () => {
  await expect(`${printSchema(schema)}\n`).toMatchFileSnapshot("../../schema.graphql");
});

test("every type, field, argument and enum value is described", () => {
  const partsOf = (type) => [
    ...Object.values(type.getFields?.() ?? {}),
    ...(type.getValues?.() ?? []),
    ...(type.args ?? []),
  ];
  const undescribed = (item, path: string): string[] => [
    ...(item.description ? [] : [path]),
    ...partsOf(item).flatMap((part) => undescribed(part, `${path}.${part.name}`)),
  ];
  const ours = Object.values<GraphQLNamedType>(schema.getTypeMap()).filter((type) => !type.name.startsWith("__"));
  expect(ours.flatMap((type) => undescribed(type, type.name))).toEqual([]);
});
