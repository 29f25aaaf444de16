// The lists of streams on the status page. Each leads to its reasons.
import { Link } from "wouter";
import { useRead } from "../api/client.ts";
import { counted, formatTime, millisecondsOf } from "../ui/format.ts";
import { usePager } from "../ui/pager.tsx";
import { address, pathOf, refOf } from "../ui/places.ts";
import { STATES } from "../ui/state-badge.tsx";
import { Loaded } from "../ui/states.tsx";
import { type NamedFragment, StatusNoticesDocument, StatusStreamsDocument } from "./operations.generated.ts";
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

export function Notices({ template }: { template: string | null }) {
  const { after, buttons } = usePager();
  return (
    <section className="card">
      <h2>Notices</h2>
      <Loaded query={useRead(StatusNoticesDocument, { template, after }, PAGED)}>
        {({ notices: { nodes, pageInfo } }) => (
          <>
            {nodes.length === 0 && <p className="muted">No row has gone wrong.</p>}
            <ul className="status-list">
              {nodes.map(({ stream, cause, message, count, from, to }) => (
                <li key={`${pathOf(refOf(stream))} ${cause}`}>
                  <WhyLink stream={stream} at={from} />
                  <div>
                    <p>{message}</p>
                    <p className="muted">
                      {counted(count, cause === "FAILED" ? "failed run" : "row")}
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
