// A checked variable as DDL, with its defaults spelled out.
import { quoted } from "./check/literals.ts";
import type { Hop, Template, Variable } from "./definitions.ts";

function hopText(hop: Hop): string {
  if (hop.kind === "fixed") return `${hop.template.name}[${quoted(hop.component)}]`;
  if (hop.kind === "all") return `${hop.template.name}[${hop.folder === null ? "*" : `FOLDER ${quoted(hop.folder)}`}]`;
  const { name, template, references } = hop.link;
  return hop.kind === "forward" ? `${name}.${(references as Template).name}` : `${template.name}(${name})`;
}

/** Resolution SQL is given as the chain that it stands for. */
export function sourceDdl({ path, input }: Variable): string {
  return `${path.some((hop) => "link" in hop) ? "VIA" : "FROM"} ${[...path.map(hopText), input.name].join(".")}`;
}
