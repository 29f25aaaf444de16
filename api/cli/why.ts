import { connect } from "../client/client.ts";
import { Refusal } from "../errors.ts";
import { NAMED, type Named, NOTICE, type NoticeFacts, noticeText, pathOf, printLines } from "./diagnosis.ts";
import { parseStreamPath } from "./streams.ts";
import { counted } from "./text.ts";

interface Options {
  url: string;
  depth: number;
  limit: number;
  json?: boolean;
}

interface VariableFacts {
  name: string;
  source: string;
  unresolved: string | null;
  targetCount: number;
  targets: { ranges: { from: string | null; to: string | null }[]; stream: StreamFacts }[];
}

interface StreamFacts extends Named {
  count: number;
  tail: string | null;
  notices: NoticeFacts[];
  derivation: {
    state: string;
    formula: string | null;
    script: { name: string } | null;
    calculatedUpTo: string | null;
    /** Left out at the deepest level, as the blocker is at all but the first. */
    variables?: VariableFacts[];
    blocker?: { stream: Named; message: string } | null;
  } | null;
}

interface Branch {
  text: string;
  branches: Branch[];
}

function fieldsTo(depth: number): string {
  const targets = () => `targetCount targets(first: $limit) { ranges { from to } stream { ${fieldsTo(depth - 1)} } }`;
  const variables = depth > 0 ? `variables { name source unresolved ${targets()} }` : "";
  // The text shows the stream's notices. `--json` also promises them under `derivation`.
  const derivation = `derivation { state formula script { name } calculatedUpTo notices { ${NOTICE} } ${variables} }`;
  return `${NAMED} count tail notices { ${NOTICE} } ${derivation}`;
}

const leaf = (text: string): Branch => ({ text, branches: [] });

function summaryOf({ count, tail, derivation }: StreamFacts): string {
  const samples = tail === null ? "no samples" : `${counted(count, "sample")}, the last at ${tail}`;
  if (!derivation) return samples;
  const { formula, script, state, calculatedUpTo } = derivation;
  return `= ${formula?.replace(/\s+/g, " ") ?? `script ${script?.name}`}  ${state}, ${calculatedUpTo && count > 0 ? `calculated up to ${calculatedUpTo}` : samples}`;
}

function linkText(ranges: VariableFacts["targets"][number]["ranges"]): string {
  const { from, to } = ranges.at(-1) ?? {};
  if (!from && !to) return "";
  const earlier = ranges.length > 1 ? ` and ${counted(ranges.length - 1, "earlier time")}` : "";
  return ` (linked${from ? ` from ${from}` : ""}${to ? ` until ${to}` : ""}${earlier})`;
}

function variableBranch(
  { name, source, unresolved, targetCount, targets }: VariableFacts,
  blocker: string | null,
): Branch {
  const branches = targets.map(({ ranges, stream }) => streamBranch(stream, blocker, linkText(ranges)));
  if (targetCount > targets.length)
    branches.push(leaf(`… and ${(targetCount - targets.length).toLocaleString("en-US")} more`));
  if (unresolved) branches.push(leaf(`unresolved: ${unresolved}`));
  return { text: `${name} ${source}`, branches };
}

function streamBranch(stream: StreamFacts, blocker: string | null, link = ""): Branch {
  const path = pathOf(stream);
  const { variables = [] } = stream.derivation ?? {};
  return {
    text: `${path}  ${summaryOf(stream)}${link}${path === blocker ? "  <== BLOCKER" : ""}`,
    branches: [
      ...stream.notices.map((notice) => leaf(`notice: ${noticeText(notice, stream.derivation !== null)}`)),
      ...variables.map((variable) => variableBranch(variable, blocker)),
    ],
  };
}

function drawn({ text, branches }: Branch): string[] {
  const below = branches.flatMap((branch, i) => {
    const [first, rest] = i === branches.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
    return drawn(branch).map((line, row) => (row === 0 ? first : rest) + line);
  });
  return [text, ...below];
}

const hasNotices = ({ notices, derivation }: StreamFacts): boolean =>
  notices.length > 0 ||
  !!derivation?.variables?.some(({ targets }) => targets.some(({ stream }) => hasNotices(stream)));

function verdictOn(stream: StreamFacts): string {
  if (!stream.derivation) return "It is written, not derived.";
  const unblocked = hasNotices(stream) ? "Nothing holds it up, but see the notices above." : "Nothing is in the way.";
  return stream.derivation.blocker?.message ?? unblocked;
}

export async function why(path: string, { url, depth, limit, json }: Options): Promise<void> {
  const ref = parseStreamPath(path);
  const query = `query ($ref: StreamRef!, $limit: Int!) {
    stream(ref: $ref) { ${fieldsTo(depth)} derivation { blocker { stream { ${NAMED} } message } } }
  }`;
  const { stream } = await connect(url).call<{ stream: StreamFacts | null }>(query, { ref, limit });
  if (!stream)
    throw new Refusal("NOT_FOUND", `There is no stream ${path}. Check the template, the component and the stream.`);
  if (json) return console.log(JSON.stringify(stream));
  const blocker = stream.derivation?.blocker;
  printLines([...drawn(streamBranch(stream, blocker ? pathOf(blocker.stream) : null)), "", verdictOn(stream)]);
}
