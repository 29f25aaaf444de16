import type { Column } from "../language/definitions.ts";
import type { ValueType } from "../language/value-types.ts";
import { builder } from "./builder.ts";
import { ScriptType } from "./script.ts";

/** A name in GraphQL cannot hold brackets. */
type TypeName<Type = ValueType> = Type extends `${infer Item}[]` ? `${Item}_ARRAY` : Type;

export const ValueTypeEnum = builder.enumType("ValueType", {
  description: "What the values of a stream are.",
  values: {
    BOOLEAN: { description: "True or false." },
    INTEGER: { description: "A whole number of 32 bits." },
    LONG: { description: "A whole number of 64 bits. Beyond 2^53 it travels as a decimal string." },
    FLOAT: { description: "A number rounded to 32 bits." },
    DOUBLE: { description: "A number of 64 bits." },
    STRING: { description: "Text." },
    DATETIME: { description: "A time, which travels as an Instant." },
    JSON: { description: "Any JSON value but null." },
    FLOAT_ARRAY: { value: "FLOAT[]", description: "`FLOAT[]`: a list of numbers rounded to 32 bits." },
    DOUBLE_ARRAY: { value: "DOUBLE[]", description: "`DOUBLE[]`: a list of numbers of 64 bits." },
  } as const satisfies Record<TypeName, unknown>,
});

const StreamKind = builder.enumType("StreamKind", {
  description: "When a stream may have samples.",
  values: {
    REGULAR: { description: "At any time." },
    INTERVAL: { description: "One for each interval of a cycle, at the interval's start." },
    POINT: { description: "One current value. A written point keeps its changes as its samples." },
  } satisfies Record<Column["kind"], unknown>,
});

const AllowedValue = builder.objectRef<NonNullable<Column["values"]>[number]>("AllowedValue").implement({
  description: "One of the only values that a column takes.",
  fields: (t) => ({
    value: t.expose("value", { type: "JSON", description: "A number or text, as it is stored and read." }),
    name: t.exposeString("name", { nullable: true, description: "What a write may give instead of the number." }),
  }),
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
    rollupPerMs: t.exposeFloat("rollupPerMs", {
      nullable: true,
      description: "The `PER` of its `ROLLUP INTEGRAL`, in milliseconds.",
    }),
    min: t.exposeFloat("min", { nullable: true, description: "The least value that it takes." }),
    max: t.exposeFloat("max", { nullable: true, description: "The greatest value that it takes." }),
    values: t.expose("values", { type: [AllowedValue], nullable: true, description: "The only values that it takes." }),
    counter: t.boolean({
      description: "Whether it is a register that only rises, apart from resets and wraps.",
      resolve: (column) => column.counter !== null,
    }),
    wraps: t.float({
      nullable: true,
      description: "Where a counter starts again from 0.",
      resolve: (column) => column.counter?.wraps,
    }),
    restarts: t.boolean({
      description: "Whether it is a counter that begins again at each fall.",
      resolve: (column) => column.counter?.restarts ?? false,
    }),
    maxRate: t.float({
      nullable: true,
      description: "A counter's `MAX_RATE`: the most that it moves in `maxRatePerMs`.",
      resolve: (column) => column.counter?.maxRate?.amount,
    }),
    maxRatePerMs: t.float({
      nullable: true,
      description: "The `PER` of its `MAX_RATE`, in milliseconds.",
      resolve: (column) => column.counter?.maxRate?.perMs,
    }),
    optional: t.exposeBoolean("optional", {
      description: "Whether a link's unlinked time is normal, and so gives no notice.",
    }),
    references: t.string({
      nullable: true,
      description: "For a link, the name of its targets' template.",
      resolve: (column) => column.references?.name,
    }),
    ddl: t.exposeString("ddl", { description: "Its definition as it was written: for a script's output, the script." }),
    script: t.field({
      type: ScriptType,
      nullable: true,
      description: "The script that gives its samples, if any.",
      resolve: (column) => column.derivation?.script,
    }),
    derived: t.boolean({
      description: "Whether a formula or a script gives its samples, so that it cannot be written.",
      resolve: (column) => column.derivation !== null,
    }),
  }),
});
