import { connect } from "./client.ts";
import { NAMED, type Named, NOTICE, type NoticeFacts, noticeText, pathOf, printLines } from "./diagnosis.ts";
import { counted } from "./text.ts";

interface Options {
  url: string;
  template?: string;
  limit: number;
  json?: boolean;
}

const STUCK = ["FAILED", "THROTTLED", "WAITING"] as const;

type Stuck = Named & { derivation: { blocker: { message: string } | null } };

type Answer = Record<(typeof STUCK)[number], { nodes: Stuck[] }> & {
  derivationCounts: { state: string; count: number }[];
  notices: { nodes: (NoticeFacts & { stream: Named })[]; pageInfo: { hasNextPage: boolean } };
  refusedMessages: { source: string; code: string; message: string; count: number; from: string; to: string }[];
};

const streamsIn = (state: string) => `${state}: derivedStreams(state: ${state}, template: $template, first: $limit) {
  nodes { ${NAMED} derivation { blocker { message } } }
}`;

const STATUS = `query ($template: String, $limit: Int!) {
  derivationCounts(template: $template) { state count }
  ${STUCK.map(streamsIn).join("\n")}
  notices(template: $template, first: $limit) { nodes { stream { ${NAMED} } ${NOTICE} } pageInfo { hasNextPage } }
  refusedMessages(first: $limit) { source code message count from to }
}`;

function reportOf(answer: Answer) {
  return {
    counts: Object.fromEntries(answer.derivationCounts.map(({ state, count }) => [state, count])),
    streams: STUCK.flatMap((state) =>
      answer[state].nodes.map((node) => ({
        stream: pathOf(node),
        state,
        blocker: node.derivation.blocker?.message ?? null,
      })),
    ),
    notices: answer.notices.nodes.map((notice) => ({ ...notice, stream: pathOf(notice.stream) })),
    moreNotices: answer.notices.pageInfo.hasNextPage,
    refusedMessages: answer.refusedMessages,
  };
}

function linesOf({ counts, streams, notices, moreNotices, refusedMessages }: ReturnType<typeof reportOf>): string[] {
  const lines = Object.entries(counts).map(
    ([state, count]) => `${state.padEnd(10)} ${count.toLocaleString("en-US").padStart(9)}`,
  );
  for (const state of STUCK) {
    const listed = streams.filter((stream) => stream.state === state);
    if (listed.length > 0) lines.push("", state);
    for (const { stream, blocker } of listed) lines.push(`  ${stream}`, ...(blocker ? [`    ${blocker}`] : []));
    const unlisted = (counts[state] ?? 0) - listed.length;
    if (listed.length > 0 && unlisted > 0) lines.push(`  … and ${unlisted.toLocaleString("en-US")} more`);
  }
  // A failure has been told above.
  const ofRows = notices.filter(({ cause }) => cause !== "FAILED");
  if (ofRows.length > 0 || moreNotices) lines.push("", "Notices");
  for (const notice of ofRows) lines.push(`  ${notice.stream}`, `    ${noticeText(notice)}`);
  if (moreNotices) lines.push("  … and more");
  if (refusedMessages.length > 0) lines.push("", "Refused messages");
  for (const { source, message, count, from, to } of refusedMessages) {
    lines.push(`  ${source}`, `    ${counted(count, "message")} from ${from} to ${to}: ${message}`);
  }
  return lines;
}

export async function status({ url, template, limit, json }: Options): Promise<void> {
  const report = reportOf(await connect(url).call<Answer>(STATUS, { template, limit }));
  if (json) console.log(JSON.stringify(report));
  else printLines(linesOf(report));
}
