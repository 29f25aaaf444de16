import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useMemo, useState } from "react";
import { call } from "../api/client.ts";
import { Plot } from "../chart/plot.tsx";
import { counted, formatCount, formatTime } from "../ui/format.ts";
import { usePlace } from "../ui/places.ts";
import { Empty, Failure, Loading } from "../ui/states.tsx";
import { ComponentField, useSuggestions } from "./component-field.tsx";
import { PreviewDocument, type PreviewQuery, type PreviewQueryVariables } from "./operations.generated.ts";
import { readTime, TimeField } from "./time-field.tsx";

export interface ColumnName {
  template: string;
  column: string;
}

export const nameOf = ({ template, column }: ColumnName): string => `${template}.${column}`;

function Outcome({ preview, zone }: { preview: PreviewQuery["preview"][number]; zone: string }) {
  const { rows, stored, changed, added, removed, warnings, error, printed } = preview;
  const isSame = changed + added + removed === 0;
  const lines = useMemo(
    () => [
      { label: "New", times: rows.times, values: rows.result },
      // Drawn over its equal, it would only muddy it.
      ...(isSame ? [] : [{ label: "Stored", times: rows.times, values: stored, isDashed: true }]),
    ],
    [rows, stored, isSame],
  );
  return (
    <>
      {error ? (
        <Failure error={new Error(error)} />
      ) : (
        <p role="status" className="row">
          <span className="badge busy">{formatCount(changed)} changed</span>
          <span className="badge good">{formatCount(added)} added</span>
          <span className={removed > 0 ? "badge bad" : "badge"}>{formatCount(removed)} removed</span>
          <span className="muted">
            in {counted(rows.times.length, "row")}
            {rows.next && (
              <>
                ; more follow from <span className="time">{formatTime(rows.next, zone)}</span>
              </>
            )}
          </span>
        </p>
      )}
      {warnings.map((warning) => (
        <p key={warning} className="callout warn">
          {warning}
        </p>
      ))}
      {rows.times.length > 0 && <Plot lines={lines} zone={zone} label="New values against stored ones" />}
      {printed.length > 0 && (
        <>
          <h3>Printed</h3>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <pre className="printed" tabIndex={0}>
            {printed.map(({ time, text }) => `${formatTime(time, zone)}  ${text}`).join("\n")}
          </pre>
        </>
      )}
    </>
  );
}

interface PreviewProps {
  sql: string;
  /** Whether the server has found no mistake in it. */
  isSound: boolean;
  columns: [ColumnName, ...ColumnName[]];
}

/** It runs only when asked, since a half-written script may never end. */
export function Preview({ sql, isSound, columns }: PreviewProps) {
  const [place] = usePlace();
  const [chosen, setChosen] = useState("");
  const { template, column } = columns.find((each) => nameOf(each) === chosen) ?? columns[0];
  const [ids, setIds] = useState(new Map([[place.get("template"), place.get("component")]]));
  const [start, setStart] = useState("");
  const typed = ids.get(template) ?? "";
  const first = useSuggestions(template, "").data?.components.nodes[0]?.id;
  const component = typed || first;
  const found = useSuggestions(template, component ?? "");
  const zone = found.data?.component?.zone ?? "UTC";
  const { time: from } = readTime(start, zone);
  const run = useMutation({ mutationFn: (request: PreviewQueryVariables) => call(PreviewDocument, request) });
  const request = { sql, template, stream: column, component: component ?? "", from };
  const isReady = isSound && component && !found.isPlaceholderData && (!start || from !== undefined);
  const isOutdated = JSON.stringify(run.variables) !== JSON.stringify(request);

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (isReady) run.mutate(request);
  }

  return (
    <section className="card" aria-label="Preview">
      <form className="stack" onSubmit={submit}>
        <div className="row">
          <h2>New against stored</h2>
          {run.data && isOutdated && <span className="badge warn">Out of date</span>}
          <button type="submit" className="end" disabled={!isReady}>
            Preview
          </button>
        </div>
        <div className="row fields">
          <label>
            Column
            <select value={nameOf({ template, column })} onChange={(event) => setChosen(event.target.value)}>
              {[...new Set(columns.map(nameOf))].map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
          <ComponentField
            label="Component"
            template={template}
            text={typed}
            placeholder={first}
            onChange={(text) => setIds(new Map(ids).set(template, text))}
          />
          <TimeField label="From" zone={zone} text={start} onChange={setStart} isOptional />
        </div>
      </form>
      {!component && !found.isPending && <Empty>There is no {template} to try it on yet.</Empty>}
      {run.isPending && <Loading />}
      {run.error && !isOutdated && <Failure error={run.error} />}
      {run.data?.preview[0] && <Outcome preview={run.data.preview[0]} zone={zone} />}
    </section>
  );
}
