import type { Column, ValueType } from "../language/definitions.ts";
import { builder } from "./builder.ts";

const ValueTypeEnum = builder.enumType("ValueType", {
  description: "What the values of a stream are.",
  values: {
    BOOLEAN: { description: "True or false." },
    INTEGER: { description: "A whole number of 32 bits." },
    LONG: { description: "A whole number of 64 bits. Beyond 2^53 it travels as a decimal string." },
    FLOAT: { description: "A number rounded to 32 bits." },
    DOUBLE: { description: "A number of 64 bits." },
    STRING: { description: "Text." },
  } satisfies Record<ValueType, unknown>,
});

const StreamKind = builder.enumType("StreamKind", {
  description: "When a stream may have samples.",
  values: {
    REGULAR: { description: "At any time." },
    INTERVAL: { description: "One for each interval of a cycle, at the interval's start." },
  } satisfies Record<Column["kind"], unknown>,
});

export const ColumnType = builder.objectRef<Column>("Column").implement({
  description: "Declares a stream that every component of a template has.",
  fields: (t) => ({
    name: t.exposeString("name", { description: "Unique in its template." }),
    type: t.expose("type", { type: ValueTypeEnum, description: "What its values are." }),
    kind: t.expose("kind", { type: StreamKind, description: "When it may have samples." }),
    cycle: t.string({
      nullable: true,
      description: "The name of an interval stream's cycle.",
      resolve: (column) => column.cycle?.name,
    }),
    snap: t.exposeBoolean("snap", { description: "Whether a time inside an interval lands in it, or is refused." }),
    rollup: t.exposeString("rollup", { nullable: true, description: "The function that rolls it up by default." }),
    unit: t.exposeString("unit", { nullable: true, description: "The unit of its values." }),
    references: t.string({
      nullable: true,
      description: "For a link, the name of its targets' template.",
      resolve: (column) => column.references?.name,
    }),
    derived: t.boolean({
      description: "Whether a formula gives its samples, so that it cannot be written.",
      resolve: (column) => column.derivation !== null,
    }),
  }),
});
