import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Range } from "../../api/time/ranges.ts";
import { formatTime, formatValue } from "../ui/format.ts";
import { usePager } from "../ui/pager.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import type { ShownStream } from "../ui/stream-page.tsx";
import { readSamples } from "./samples.ts";

const PAGE_ROWS = 50;

interface TableProps {
  stream: ShownStream;
  range: Range;
  at: number | null;
  onPick(time: number): void;
  lit: Range[];
}

function textOf(value: unknown, { column, component }: ShownStream): string {
  if (value === null) return "(linked to nothing)";
  return column.type === "DATETIME" && typeof value === "string"
    ? formatTime(value, component.zone)
    : formatValue(value);
}

export function Table({ stream, range, at, onPick, lit }: TableProps) {
  const { ref, column, component } = stream;
  const { after, buttons } = usePager<number>();
  const rest = { from: Math.min(after ?? range.from, range.to), to: range.to };
  const page = useQuery({
    queryKey: ["SamplePage", ref, rest],
    queryFn: () => readSamples(stream, rest, PAGE_ROWS),
    placeholderData: keepPreviousData,
  });
  const alignment = /^(INTEGER|LONG|FLOAT|DOUBLE)$/.test(column.type) ? "number" : undefined;
  const toneOf = (time: number) =>
    time === at ? "busy" : lit.some(({ from, to }) => from <= time && time < to) ? "warn" : undefined;
  return (
    <Loaded query={page}>
      {({ times, values, next }) =>
        times.length === 0 && after === undefined ? (
          <Empty>No samples {stream.count > 0 ? "in this range" : "yet"}.</Empty>
        ) : (
          <>
            <div className="samples" key={after}>
              <table aria-label="Samples">
                <thead>
                  <tr>
                    <th>Time ({component.zone})</th>
                    <th className={alignment}>
                      {ref.stream} {column.unit && `(${column.unit})`}
                    </th>
                  </tr>
                </thead>
                <tbody>
                  {times.map((time, i) => (
                    <tr key={time} className={toneOf(time)} onClick={() => onPick(time)}>
                      <td className="time">
                        <button type="button" aria-current={time === at}>
                          {formatTime(time, component.zone)}
                        </button>
                      </td>
                      <td className={alignment}>{textOf(values[i], stream)}</td>
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
            {buttons({ hasNextPage: next < Infinity, endCursor: next })}
          </>
        )
      }
    </Loaded>
  );
}
