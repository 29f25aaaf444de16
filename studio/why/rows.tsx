// Drill-into: a page of rows with their variables or, for a written stream, of samples.
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call, useRead } from "../api/client.ts";
import { formatTime, formatValue, millisecondsOf } from "../ui/format.ts";
import { usePlace } from "../ui/places.ts";
import { Empty, Failure, Loaded } from "../ui/states.tsx";
import type { ShownStream } from "../ui/stream-page.tsx";
import { DerivedRowsDocument, LastSamplesDocument, WrittenRowsDocument } from "./operations.generated.ts";
import { formatSpan } from "./words.ts";

const PER_PAGE = 15;

interface Page {
  times: number[];
  values: unknown[];
  next: string | null;
  variables?: { name: string; values: unknown[] }[];
}

/** `page` is where the table begins, within the range of `from` and `to`. */
export type Times = Record<"from" | "to" | "at" | "page", number | null>;

function usePage({ ref, column: { derived } }: ShownStream, from: number | null, to: number | null) {
  const variables = { ref, from, to, first: PER_PAGE };
  const rows = useRead(DerivedRowsDocument, variables, { enabled: derived, keepsPrevious: true });
  const samples = useRead(WrittenRowsDocument, variables, { enabled: !derived, keepsPrevious: true });
  const page: Page | undefined = derived ? rows.data?.stream?.derivation?.drillInto : samples.data?.stream?.samples;
  return { page, query: derived ? rows : samples };
}

interface TableProps {
  stream: ShownStream;
  page: Page;
  at: number | null;
  onPick(time: number): void;
}

const Table = ({ stream: { ref, column, component }, page, at, onPick }: TableProps) => (
  <div className="scrolls">
    <table className="why-rows">
      <thead>
        <tr>
          <th scope="col">Time</th>
          <th scope="col" className="number">
            {ref.stream}
            {column.unit && ` (${column.unit})`}
          </th>
          {page.variables?.map(({ name }) => (
            <th key={name} scope="col" className="number">
              <code>{name}</code>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {page.times.map((time, row) => (
          // The button's click bubbles up to here, so the keyboard needs nothing more.
          <tr key={time} onClick={() => onPick(time)}>
            <th scope="row" className="time">
              <button type="button" aria-current={time === at || undefined}>
                {formatTime(time, component.zone)}
              </button>
            </th>
            <td className="number">
              {page.values[row] === null ? <span className="badge warn">Gap</span> : formatValue(page.values[row])}
            </td>
            {page.variables?.map(({ name, values }) => (
              <td key={name} className="number muted">
                {formatValue(values[row])}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);

export function Rows({ stream, times }: { stream: ShownStream; times: Times }) {
  const { from, to, at } = times;
  const [, change] = usePlace();
  const start = times.page ?? at ?? from;
  const { page, query } = usePage(stream, start, to);
  const title = stream.column.derived ? "Rows" : "Samples";

  // The API pages forward only. A page that was not reached that way finds the one before by the stored samples.
  const [pageBefore] = useState(new Map<number, number>());
  const turnBack = useMutation({
    async mutationFn(end: number | null) {
      const known = end === null ? undefined : pageBefore.get(end);
      if (known !== undefined) return known;
      const found = await call(LastSamplesDocument, { ref: stream.ref, from, to: end, last: PER_PAGE });
      return found.stream?.samples.times[0];
    },
    onSuccess: (time) => change(time === undefined ? { page: null, at: null } : { page: time }),
  });
  function turnForward({ times: [first], next }: Page): void {
    if (first === undefined || next === null) return;
    pageBefore.set(millisecondsOf(next), first);
    change({ page: millisecondsOf(next) });
  }
  const earliest = Math.max(from ?? -Infinity, stream.head ? millisecondsOf(stream.head) : -Infinity);
  const hasEarlier = start !== null && (start > earliest || pageBefore.has(start));

  return (
    <section aria-label={title} className="card">
      <div className="row why-pager">
        <h2>{title}</h2>
        <button type="button" className="end" disabled={!hasEarlier} onClick={() => turnBack.mutate(start)}>
          Earlier
        </button>
        <button type="button" disabled={!page?.next} onClick={() => page && turnForward(page)}>
          Later
        </button>
        <button type="button" disabled={!page?.next || !stream.tail} onClick={() => turnBack.mutate(to)}>
          Latest
        </button>
      </div>
      {(from !== null || to !== null) && (
        <p className="row why-pager muted">
          Only {formatSpan(times, stream.component.zone)}
          <button type="button" onClick={() => change({ from: null, to: null, page: start })}>
            Show all
          </button>
        </p>
      )}
      {turnBack.error && <Failure error={turnBack.error} />}
      <Loaded<unknown> query={query}>
        {() =>
          page?.times.length ? (
            <Table stream={stream} page={page} at={at} onPick={(time) => change({ at: time, page: page.times[0] })} />
          ) : (
            <Empty>
              There are no {title.toLowerCase()} {start === null ? "yet" : "here"}.
            </Empty>
          )
        }
      </Loaded>
    </section>
  );
}
