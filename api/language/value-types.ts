export type ValueType =
  "BOOLEAN" | "INTEGER" | "LONG" | "FLOAT" | "DOUBLE" | "STRING" | "DATETIME" | "JSON" | "FLOAT[]" | "DOUBLE[]";

/** Whether its values are stored as their JSON text. */
export const isJsonText = (type: ValueType): boolean => type === "JSON" || type === "FLOAT[]" || type === "DOUBLE[]";

export const isText = (type: ValueType): boolean => type === "STRING" || isJsonText(type);
