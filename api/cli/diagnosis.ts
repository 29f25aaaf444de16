// What `status` and `why` both ask for and print.
import { counted } from "./text.ts";

export interface Named {
  name: string;
  component: { id: string; template: { name: string } };
}

export const NAMED = "name component { id template { name } }";

export const pathOf = ({ name, component }: Named): string => `${component.template.name}/${component.id}/${name}`;

export interface NoticeFacts {
  cause: string;
  message: string;
  count: number;
  from: string | null;
  to: string | null;
}

export const NOTICE = "cause message count from to";

export function noticeText({ cause, message, count, from, to }: NoticeFacts, isDerived: boolean): string {
  const range = from && to ? ` from ${from} to ${to}` : "";
  return `${counted(count, cause === "FAILED" ? "failed run" : isDerived ? "row" : "sample")}${range}: ${message}`;
}

/** An id may hold control characters, which a terminal would obey. */
export function printLines(lines: readonly string[]): void {
  const escaped = (character: string) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
  console.log(lines.map((line) => line.replace(/\p{Cc}/gu, escaped)).join("\n"));
}
