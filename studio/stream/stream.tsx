// One stream's samples, as a chart or a table, with the explanation of the one that is picked.
import { useMemo } from "react";
import { MAX_TIME, MIN_TIME } from "../../api/limits.ts";
import { gridOrInstants } from "../../api/time/grid.ts";
import { extent, type Range } from "../../api/time/ranges.ts";
import { useRead } from "../api/client.ts";
import { useChanges } from "../api/live.ts";
import { MOVES } from "../chart/zoom.ts";
import { SampleActions } from "../edit/sample-forms.tsx";
import { formatTime } from "../ui/format.ts";
import { usePlace } from "../ui/places.ts";
import { Loaded } from "../ui/states.tsx";
import { type ShownStream, StreamPage } from "../ui/stream-page.tsx";
import { Explanation } from "../why/explanation.tsx";
import { Chart } from "./chart.tsx";
import { Download } from "./download.tsx";
import { CyclesDocument, type CyclesQuery } from "./operations.generated.ts";
import { useRepairs } from "./repairs.ts";
import "./stream.css";
import { Table } from "./table.tsx";
import { timeIn, useView } from "./view.ts";

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

function Samples({ stream, cycles }: { stream: ShownStream } & CyclesQuery) {
  const { ref, column, component } = stream;
  const grid = useMemo(() => {
    const cycle = cycles.find(({ name }) => name === column.cycle);
    return gridOrInstants(cycle ? { ...cycle, anchor: Date.parse(`${cycle.anchor}Z`) } : null, component.zone);
  }, [cycles, column.cycle, component.zone]);
  const [place, changePlace] = usePlace();
  const view = useView(stream, grid);
  const lit = useRepairs(ref);
  // The bands show the component's other streams.
  useChanges({ template: ref.template, component: ref.component });

  const isTable = place.get("view") === "table";
  const asked = timeIn(place, "at");
  const at = asked !== null && asked >= MIN_TIME && asked <= MAX_TIME ? asked : null;
  const picking = { stream, at, lit, onPick: (time: number) => changePlace({ at: time }, { replace: at !== null }) };
  const inWords = ({ from, to }: Range) => `${formatTime(from, component.zone)} to ${formatTime(to, component.zone)}`;
  // An interval that the left edge cuts is on the chart, so it is in the table and the file.
  const listed = { from: Math.max(MIN_TIME, grid.startOf(view.settled.from)), to: view.settled.to };
  return (
    <>
      <section className="card stream" aria-label="Samples">
        <div className="row">
          <button type="button" aria-pressed={!isTable} onClick={() => changePlace({ view: null })}>
            Chart
          </button>
          <button type="button" aria-pressed={isTable} onClick={() => changePlace({ view: "table" })}>
            Table
          </button>
          <div className="moves">
            {MOVES.map(({ name, sign, move }) => (
              <button
                key={name}
                type="button"
                aria-label={name}
                title={name}
                onClick={() => view.move(move(view.shown))}
              >
                {sign}
              </button>
            ))}
            <button type="button" aria-label="Show all" title="Show all" onClick={() => view.move(null)}>
              All
            </button>
          </div>
          <span className="muted shown">{inWords(view.shown)}</span>
          <div className="row actions">
            <SampleActions stream={stream} at={at} />
            <Download stream={stream} range={listed} />
          </div>
        </div>
        {isTable ? (
          <Table key={`${place.get("from")} ${place.get("to")}`} range={listed} {...picking} />
        ) : (
          <Chart grid={grid} view={view} {...picking} />
        )}
        <p role="status" className="changed">
          {lit.length > 0 && (
            <span className="callout warn">
              {column.derived ? "Repaired" : "Changed"} {inWords(extent(lit))}
            </span>
          )}
        </p>
      </section>
      {at !== null && (
        <div className="stack explained" ref={reveal}>
          <Explanation stream={stream} at={at} />
        </div>
      )}
    </>
  );
}

export default function Stream() {
  const cycles = useRead(CyclesDocument, {});
  return (
    <StreamPage>
      {(stream) => <Loaded query={cycles}>{(read) => <Samples stream={stream} {...read} />}</Loaded>}
    </StreamPage>
  );
}
