import { Fragment } from "react";
import { Link } from "wouter";
import { useRead } from "../api/client.ts";
import { formatCount } from "../ui/format.ts";
import { address, usePlace } from "../ui/places.ts";
import { STATES } from "../ui/state-badge.tsx";
import { Loaded } from "../ui/states.tsx";
import { Backfills } from "./backfills.tsx";
import { Notices, StreamsInState } from "./findings.tsx";
import { FleetTemplatesDocument, StatusCountsDocument, type StatusCountsQuery } from "./operations.generated.ts";
import { BRISKLY } from "./pace.ts";
import { Refusals } from "./refusals.tsx";
import "./status.css";

/** The worst first. */
const STUCK = ["FAILED", "THROTTLED", "WAITING"];

function States({ counts, template }: { counts: StatusCountsQuery["derivationCounts"]; template: string | null }) {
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
      {!chosen && stuck.length === 0 && <p className="callout good">No stream is waiting, failed or throttled.</p>}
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
        {({ derivationCounts }) => (
          <Fragment key={template}>
            <States counts={derivationCounts} template={template} />
            <Notices template={template} />
            <Refusals />
          </Fragment>
        )}
      </Loaded>
    </>
  );
}
