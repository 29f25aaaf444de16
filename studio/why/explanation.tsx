// How a stream got its value at one time, or why it has none.
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { useRead } from "../api/client.ts";
import { formatTime, formatValue, millisecondsOf } from "../ui/format.ts";
import { address } from "../ui/places.ts";
import { Loaded } from "../ui/states.tsx";
import type { ShownStream } from "../ui/stream-page.tsx";
import { Input } from "./input.tsx";
import { ExplainDocument, type ExplainQuery, LastSamplesDocument } from "./operations.generated.ts";
import { formatSpan } from "./words.ts";
import "./why.css";

const FEW_MEMBERS = 10;
/** As many as the API lists. */
const MOST_MEMBERS = 1000;

interface Props {
  stream: ShownStream;
  at: number;
}

type Explained = NonNullable<NonNullable<ExplainQuery["stream"]>["derivation"]>;

const Result = ({ value, when }: { value: string; when: string }) => (
  <p>
    <strong className="why-result">{value}</strong> <span className="muted">{when}</span>
  </p>
);

function Workings({ explain, zone }: { explain: Explained["explain"]; zone: string }) {
  const { lookups, variables } = explain;
  const parts = explain.parts.filter(({ text }) => !variables.some(({ name }) => name === text));
  return (
    <>
      {parts.length > 0 && (
        <ul aria-label="Parts of the formula" className="why-list">
          {parts.map(({ text, value, fault }) => (
            <li key={text} className="why-equation">
              <code>{text}</code>
              {fault ? <span className="badge bad">Not finite</span> : <span>{formatValue(value)}</span>}
            </li>
          ))}
        </ul>
      )}
      {lookups.length > 0 && (
        <ul aria-label="Lookups" className="why-list">
          {lookups.map(({ map, key, at, value, load }) => (
            <li key={JSON.stringify([map, key, at])}>
              <div className="why-equation">
                <code>{`${map}[${JSON.stringify(key)}]`}</code>
                <span>{formatValue(value)}</span>
              </div>
              <p className="why-note">
                {load ? `From the load of ${formatTime(load.effectiveAt, zone)}` : "Before the map's first load"}
              </p>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function Row({ stream, explained }: { stream: ShownStream; explained: Explained }) {
  const { formula, script, variables: readings, explain } = explained;
  const { time, end, value, gap, variables } = explain;
  const { zone } = stream.component;
  if (time === null) return <p className="callout warn">{gap}</p>;
  const row = {
    ref: stream.ref,
    zone,
    time: millisecondsOf(time),
    lastMoment: end ? millisecondsOf(end) - 1 : millisecondsOf(time),
    isSeries: script?.page != null,
  };
  return (
    <>
      <Result
        value={gap ? "Gap" : formatValue(value, stream.column.unit)}
        when={end ? formatSpan({ from: time, to: end }, zone) : `at ${formatTime(time, zone)}`}
      />
      {gap && <p className="callout warn">{gap}</p>}
      {stream.derivation?.state === "PENDING" && (
        <p className="why-note">
          This comes from the inputs as they are now. The stored sample may not have caught up.
        </p>
      )}
      {script ? (
        <p className="muted">
          The script <code>{script.name}</code> ran {row.isSeries ? `once for the ${script.page}` : "for this row"}, on
          these inputs{row.isSeries ? "" : " and its state"}.
        </p>
      ) : (
        <pre>{formula}</pre>
      )}
      {!script && <Workings explain={explain} zone={zone} />}
      <ul aria-label="Inputs" className="why-list">
        {variables.map((input) => {
          const reading = readings.find(({ name }) => name === input.name);
          return reading && <Input key={input.name} row={row} reading={reading} input={input} />;
        })}
      </ul>
    </>
  );
}

function Derived({ stream, at }: Props) {
  const [first, setFirst] = useState(FEW_MEMBERS);
  const query = useRead(ExplainDocument, { ref: stream.ref, at, first }, { keepsPrevious: true });
  const explained = query.data?.stream?.derivation;
  const hasMore = first < MOST_MEMBERS && explained?.explain.variables.some(({ memberCount }) => memberCount > first);
  return (
    <>
      <Loaded query={query}>{() => explained && <Row stream={stream} explained={explained} />}</Loaded>
      {hasMore && (
        <div>
          <button type="button" onClick={() => setFirst(first * 10)}>
            Show more members
          </button>
        </div>
      )}
    </>
  );
}

function Written({ stream: { ref, column, component, head }, at }: Props) {
  // A point's first value covers all earlier time.
  const upTo = column.kind === "POINT" && head ? Math.max(at, millisecondsOf(head)) : at;
  const asked = formatTime(at, component.zone);
  return (
    <Loaded query={useRead(LastSamplesDocument, { ref, to: upTo + 1, last: 1 })}>
      {({ stream }) => {
        const [time, value] = [stream?.samples.times[0], stream?.samples.values[0]];
        if (time === undefined) return <p className="callout warn">Nothing is written at {asked} or earlier.</p>;
        return (
          <>
            <Result
              value={value === null ? "Linked to nothing" : formatValue(value, column.unit)}
              when={`${column.cycle ? `in the ${column.cycle} of` : "at"} ${formatTime(time, component.zone)}`}
            />
            {time < at && <p>It is the last sample up to {asked}.</p>}
            {time > at && <p>A point's first value covers all earlier time, and so {asked} too.</p>}
            <p className="muted">This sample was written, not derived, so it has no inputs.</p>
          </>
        );
      }}
    </Loaded>
  );
}

export function Explanation({ stream, at }: Props) {
  const [path] = useLocation();
  return (
    <section aria-label="Explanation" className="card">
      <div className="row">
        <h2>Explanation</h2>
        {path !== "/why" && (
          <Link href={address("/why", { ...stream.ref, at })} className="end">
            Open with its {stream.column.derived ? "precedents" : "dependents"}
          </Link>
        )}
      </div>
      {stream.column.derived ? <Derived key={at} stream={stream} at={at} /> : <Written stream={stream} at={at} />}
    </section>
  );
}
