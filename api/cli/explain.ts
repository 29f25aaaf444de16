import { connect } from "../client/client.ts";
import { followServerZones } from "../client/operations.ts";
import { createTimeReader } from "../client/times.ts";
import { Refusal } from "../errors.ts";
import { NAMED, type Named, pathOf } from "./diagnosis.ts";
import { parseStreamPath } from "./streams.ts";

interface Span {
  from: string | null;
  to: string | null;
}

interface Member {
  stream: Named;
  value: unknown;
  former: boolean;
  counted: boolean;
  filledFrom: { sample: string | null; window: Span | null } | null;
  links: (Span & { stream: Named; target: { id: string } })[];
  notes: string[];
  gap: string | null;
}

interface Variable {
  name: string;
  window: Span | null;
  value: unknown;
  defaulted: boolean;
  members: Member[];
  memberCount: number;
  gap: string | null;
}

interface Explanation {
  time: string | null;
  end: string | null;
  value: unknown;
  gap: string | null;
  variables: Variable[];
  lookups: { map: string; key: string; value: unknown; load: { effectiveAt: string } | null }[];
  parts: { text: string; value: unknown; fault: boolean }[];
}

const FIND = "query($ref: StreamRef!) { stream(ref: $ref) { component { zone } derivation { __typename } } }";

const EXPLAIN = `query($ref: StreamRef!, $at: Instant!, $first: Int!) {
  stream(ref: $ref) { derivation { explain(at: $at, first: $first) {
    time end value gap
    variables { name window { from to } value defaulted memberCount gap
      members { stream { ...Named } value former counted notes gap filledFrom { sample window { from to } }
        links { stream { ...Named } target { id } from to } } }
    lookups { map key at value load { effectiveAt } }
    parts { text value fault }
  } } }
}
fragment Named on Stream { ${NAMED} }`;

const spanOf = ({ from, to }: Span) => `${from ? `from ${from}` : "always"}${to ? ` to ${to}` : ""}`;
const indented = (lines: string[]) => lines.map((line) => `  ${line}`);
const equation = (name: string, value: unknown, ...notes: (string | false | null)[]) =>
  `${name} = ${JSON.stringify(value)}${notes.some(Boolean) ? `  (${notes.filter(Boolean).join("; ")})` : ""}`;

function memberLines({ stream, value, former, counted, filledFrom, links, notes, gap }: Member): string[] {
  const source = filledFrom?.sample ? `the sample at ${filledFrom.sample}` : "its first value";
  const filled =
    filledFrom && `filled from ${filledFrom.window ? `the window ${spanOf(filledFrom.window)}, up to ` : ""}${source}`;
  return [
    equation(pathOf(stream), value, former && "former member", !counted && "not counted", filled, gap),
    ...indented(links.map((link) => `${pathOf(link.stream)} -> ${link.target.id} ${spanOf(link)}`)),
    ...indented(notes),
  ];
}

function variableLines({ name, window, value, defaulted, members, memberCount, gap }: Variable): string[] {
  const unlisted = memberCount - members.length;
  return [
    equation(
      name,
      value,
      window && `window ${spanOf(window)}`,
      defaulted && "its DEFAULT",
      members.length === 0 && gap,
    ),
    ...indented([...members.flatMap(memberLines), ...(unlisted > 0 ? [`and ${unlisted} more; see --members`] : [])]),
  ];
}

function linesOf(path: string, { time, end, value, gap, variables, lookups, parts }: Explanation): string[] {
  if (time === null) return [`${path}: ${gap}`];
  const row = `${path} ${end ? spanOf({ from: time, to: end }) : `at ${time}`}`;
  const computed = parts.filter(({ text }) => !variables.some(({ name }) => name === text));
  const sections = {
    Variables: variables.flatMap(variableLines),
    Lookups: lookups.map(({ map, key, value, load }) =>
      equation(`${map}[${JSON.stringify(key)}]`, value, load ? `load of ${load.effectiveAt}` : "before the first load"),
    ),
    Formula: computed.map(({ text, value, fault }) => equation(text, value, fault && "not finite")),
  };
  return [
    gap ? `${row} is a gap. ${gap}` : equation(row, value),
    ...Object.entries(sections).flatMap(([title, lines]) => (lines.length > 0 ? ["", title, ...indented(lines)] : [])),
  ];
}

export async function explain(
  path: string,
  options: { url: string; at: string; zone?: string; members: number; json?: boolean },
): Promise<void> {
  const ref = parseStreamPath(path);
  const client = connect(options.url);
  type Found = { stream: { component: { zone: string }; derivation: object | null } | null };
  const { stream } = await client.call<Found>(FIND, { ref });
  if (!stream) throw new Refusal("NOT_FOUND", `There is no stream ${path}. Check its template, component and name.`);
  if (!stream.derivation)
    throw new Refusal("BAD_VALUE", `${path} is written, not derived. Export its samples instead.`);
  await followServerZones(client);
  const at = createTimeReader(options.zone ?? stream.component.zone).read(options.at);
  type Explained = { stream: { derivation: { explain: Explanation } } };
  const answer = await client.call<Explained>(EXPLAIN, { ref, at, first: options.members });
  const explanation = answer.stream.derivation.explain;
  console.log(options.json ? JSON.stringify(explanation, null, 2) : linesOf(path, explanation).join("\n"));
}
