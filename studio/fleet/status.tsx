import { Fragment } from "react";
import { Link } from "wouter";
import { useRead } from "../api/client.ts";
import { formatCount } from "../ui/format.ts";
import { address, usePlace } from "../ui/places.ts";
import { STATES } from "../ui/state-badge.tsx";
import { Loaded } from "../ui/states.tsx";
import { Backfills } from "./backfills.tsx";
import { DefinitionNotices, Notices, StreamsInState } from "./findings.tsx";
import { FleetTemplatesDocument, StatusCountsDocument, type StatusCountsQuery } from "./operations.generated.ts";
import { BRISKLY } from "./pace.ts";
import { Refusals } from "./refusals.tsx";
import "./status.css";

/** The worst first. */
const STUCK = ["FAILED", "THROTTLED", "WAITING"];

function AllClear({ summary }: { summary: StatusCountsQuery }) {
  const { derivationCounts: counts, noticeCounts, definitionNotices, refusedMessages } = summary;
  const isStuck = counts.some(({ state, count }) => STUCK.includes(state) && count > 0);
  if (isStuck || noticeCounts.length + definitionNotices.length + refusedMessages.length > 0) return null;
  if (summary.hasQueuedWork || counts.some(({ state, count }) => state === "PENDING" && count > 0))
    return <p className="callout good">Nothing is wrong so far, but some changes are still to be worked through.</p>;
  return <p className="callout good">All clear: no stream is stuck, and there is no notice.</p>;
}

function States({ summary, template }: { summary: StatusCountsQuery; template: string | null }) {
  const counts = summary.derivationCounts;
  const [place] = usePlace();
  const chosen = counts.find(({ state }) => state === place.get("state"));
  const stuck = STUCK.flatMap((each) => counts.filter(({ state, count }) => state === each && count > 0));
  return (
    <>
      <nav aria-label="Derived streams by state" className="status-counts">
        {counts.map(({ state, count }) => (
          <Link
            key={state}
            href={address("/status", { template, state: state === chosen?.state ? null : state })}
            aria-current={state === chosen?.state || undefined}
            className={count > 0 ? STATES[state].tone : undefined}
          >
            <strong>{formatCount(count)}</strong> {STATES[state].label}
          </Link>
        ))}
      </nav>
      <Backfills template={template} />
      {(chosen ? [chosen] : stuck).map((group) => (
        <StreamsInState key={`${group.state} ${!chosen}`} {...group} template={template} first={chosen ? 50 : 8} />
      ))}
      {!chosen && <AllClear summary={summary} />}
    </>
  );
}

export default function Status() {
  const [place, change] = usePlace();
  const template = place.get("template");
  const templates = useRead(FleetTemplatesDocument, {}).data?.templates.nodes;
  const counts = useRead(StatusCountsDocument, { template }, BRISKLY);
  return (
    <>
      <div className="heading">
        <title>Status · Headrace</title>
        <h1>Status</h1>
        <select
          aria-label="Template"
          className="end"
          value={template ?? ""}
          onChange={({ target }) => change({ template: target.value || null })}
        >
          <option value="">All templates</option>
          {templates?.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </div>
      <Loaded query={counts}>
        {(summary) => (
          <Fragment key={template}>
            <States summary={summary} template={template} />
            {summary.noticeCounts.map(
              // A failure is listed with its state.
              ({ cause, count }) =>
                cause !== "FAILED" && <Notices key={cause} cause={cause} count={count} template={template} />,
            )}
            {summary.definitionNotices.length > 0 && <DefinitionNotices notices={summary.definitionNotices} />}
            <Refusals />
          </Fragment>
        )}
      </Loaded>
    </>
  );
}
