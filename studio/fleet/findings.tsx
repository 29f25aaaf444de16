// The lists of streams on the status page. Each leads to its reasons.
import { Link } from "wouter";
import { useRead } from "../api/client.ts";
import { counted, formatTime, millisecondsOf } from "../ui/format.ts";
import { usePager } from "../ui/pager.tsx";
import { address, pathOf, refOf } from "../ui/places.ts";
import { STATES } from "../ui/state-badge.tsx";
import { Loaded } from "../ui/states.tsx";
import { CAUSES } from "./causes.ts";
import {
  type NamedFragment,
  type StatusCountsQuery,
  StatusNoticesDocument,
  StatusStreamsDocument,
} from "./operations.generated.ts";
import { BRISKLY } from "./pace.ts";

const PAGED = { ...BRISKLY, keepsPrevious: true };

const WhyLink = ({ stream, at }: { stream: NamedFragment; at?: string | null }) => (
  <Link href={address("/why", { ...refOf(stream), at: at && millisecondsOf(at) })}>{pathOf(refOf(stream))}</Link>
);

interface StreamsProps {
  state: keyof typeof STATES;
  count: number;
  template: string | null;
  first: number;
}

export function StreamsInState({ state, count, template, first }: StreamsProps) {
  const { after, buttons } = usePager();
  const { label, tone } = STATES[state];
  return (
    <section className="card">
      <div className="row">
        <h2>{label}</h2>
        <span className={`badge ${count > 0 ? tone : ""}`}>{counted(count, "stream")}</span>
      </div>
      <Loaded query={useRead(StatusStreamsDocument, { template, state, first, after }, PAGED)}>
        {({ derivedStreams: { nodes, pageInfo } }) => (
          <>
            <ul className="status-list">
              {nodes.map((stream) => (
                <li key={pathOf(refOf(stream))}>
                  <WhyLink stream={stream} />
                  <p>{stream.derivation?.blocker?.message ?? stream.derivation?.error}</p>
                </li>
              ))}
            </ul>
            {buttons(pageInfo)}
          </>
        )}
      </Loaded>
    </section>
  );
}

interface NoticesProps {
  cause: keyof typeof CAUSES;
  count: number;
  template: string | null;
}

export function Notices({ cause, count, template }: NoticesProps) {
  const { after, buttons } = usePager();
  return (
    <section className="card">
      <div className="row">
        <h2>{CAUSES[cause]}</h2>
        <span className="badge warn">{counted(count, "stream")}</span>
      </div>
      <Loaded query={useRead(StatusNoticesDocument, { template, cause, after }, PAGED)}>
        {({ notices: { nodes, pageInfo } }) => (
          <>
            <ul className="status-list">
              {nodes.map(({ stream, message, count, from, to }) => (
                <li key={pathOf(refOf(stream))}>
                  <WhyLink stream={stream} at={from} />
                  <div>
                    <p>{message}</p>
                    <p className="muted">
                      {counted(count, stream.column.derived ? "row" : "sample")}
                      {from && ` from ${formatTime(from, stream.component.zone)}`}
                      {to && ` to ${formatTime(to, stream.component.zone)}`}
                    </p>
                  </div>
                </li>
              ))}
            </ul>
            {buttons(pageInfo)}
          </>
        )}
      </Loaded>
    </section>
  );
}

export function DefinitionNotices({ notices }: { notices: StatusCountsQuery["definitionNotices"] }) {
  return (
    <section className="card">
      <h2>Definitions to correct</h2>
      <ul className="status-list">
        {notices.map(({ subject, message }) => (
          <li key={`${subject} ${message}`}>
            <Link href={address("/edit")}>{subject}</Link>
            <p>{message}</p>
          </li>
        ))}
      </ul>
    </section>
  );
}
