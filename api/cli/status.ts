import { type Client, connect } from "../client/client.ts";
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
  hasQueuedWork: boolean;
  noticeCounts: { cause: string; count: number }[];
  definitionNotices: { subject: string; message: string }[];
  refusedMessages: { source: string; code: string; message: string; count: number; from: string; to: string }[];
};

const streamsIn = (state: string) => `${state}: derivedStreams(state: ${state}, template: $template, first: $limit) {
  nodes { ${NAMED} derivation { blocker { message } } }
}`;

const STATUS = `query ($template: String, $limit: Int!) {
  hasQueuedWork
  derivationCounts(template: $template) { state count }
  ${STUCK.map(streamsIn).join("\n")}
  noticeCounts(template: $template) { cause count }
  definitionNotices { subject message }
  refusedMessages(first: $limit) { source code message count from to }
}`;

const NOTICES = `query ($template: String, $cause: NoticeCause!, $limit: Int!) {
  notices(template: $template, cause: $cause, first: $limit) { nodes { stream { ${NAMED} column { derived } } ${NOTICE} } }
}`;

type Noticed = NoticeFacts & { stream: Named & { column: { derived: boolean } } };

async function reportOf(client: Client, { template, limit }: Options) {
  const answer = await client.call<Answer>(STATUS, { template, limit });
  const { noticeCounts, definitionNotices, refusedMessages } = answer;
  const pages = await Promise.all(
    noticeCounts.map(({ cause }) =>
      client.call<{ notices: { nodes: Noticed[] } }>(NOTICES, { template, cause, limit }),
    ),
  );
  const counts = Object.fromEntries(answer.derivationCounts.map(({ state, count }) => [state, count]));
  const findings = noticeCounts.length + definitionNotices.length + refusedMessages.length;
  return {
    counts,
    streams: STUCK.flatMap((state) =>
      answer[state].nodes.map((node) => ({
        stream: pathOf(node),
        state,
        blocker: node.derivation.blocker?.message ?? null,
      })),
    ),
    noticeCounts: Object.fromEntries(noticeCounts.map(({ cause, count }) => [cause, count])),
    notices: pages
      .flatMap(({ notices }) => notices.nodes)
      .map(({ stream, ...facts }) => ({ stream: pathOf(stream), derived: stream.column.derived, ...facts })),
    moreNotices: noticeCounts.some(({ count }) => count > limit),
    definitionNotices,
    refusedMessages,
    allClear: findings === 0 && !answer.hasQueuedWork && !counts.PENDING && STUCK.every((state) => !counts[state]),
  };
}

type Report = Awaited<ReturnType<typeof reportOf>>;

/** A heading, and under it each subject with its text. Nothing if there are no subjects. */
function section(heading: string, entries: readonly (readonly [string, string | null])[], total = 0): string[] {
  if (entries.length === 0) return [];
  const lines = entries.flatMap(([subject, text]) => [`  ${subject}`, ...(text ? [`    ${text}`] : [])]);
  const unlisted = total - entries.length;
  return ["", heading, ...lines, ...(unlisted > 0 ? [`  … and ${unlisted.toLocaleString("en-US")} more`] : [])];
}

function findingsOf({ counts, streams, noticeCounts, notices, definitionNotices, refusedMessages }: Report): string[] {
  const stuck = STUCK.flatMap((state) => {
    const listed = streams.filter((stream) => stream.state === state);
    return section(
      state,
      listed.map(({ stream, blocker }) => [stream, blocker]),
      counts[state],
    );
  });
  // A failure is told with its state.
  const causes = Object.entries(noticeCounts).filter(([cause]) => cause !== "FAILED");
  const noticed = causes.flatMap(([cause, count]) => {
    const listed = notices.filter((notice) => notice.cause === cause);
    const entries = listed.map((notice) => [notice.stream, noticeText(notice, notice.derived)] as const);
    return section(`Notices of ${cause}, on ${counted(count, "stream")}`, entries, count);
  });
  const definitions = definitionNotices.map(({ subject, message }) => [subject, message] as const);
  const refusals = refusedMessages.map(
    ({ source, message, count, from, to }) =>
      [source, `${counted(count, "message")} from ${from} to ${to}: ${message}`] as const,
  );
  return [
    ...stuck,
    ...noticed,
    ...section("Notices of definitions", definitions),
    ...section("Refused messages", refusals),
  ];
}

function linesOf(report: Report): string[] {
  const counts = Object.entries(report.counts).map(
    ([state, count]) => `${state.padEnd(10)} ${count.toLocaleString("en-US").padStart(9)}`,
  );
  const findings = findingsOf(report);
  const verdict = report.allClear
    ? "All clear: no stream is stuck, and there is no notice."
    : "Nothing is wrong so far, but some changes are still to be worked through.";
  return [...counts, ...(findings.length > 0 ? findings : ["", verdict])];
}

export async function status(options: Options): Promise<void> {
  const report = await reportOf(connect(options.url), options);
  if (options.json) console.log(JSON.stringify(report));
  else printLines(linesOf(report));
}
