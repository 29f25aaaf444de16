import { useRead } from "../api/client.ts";
import { counted, formatCount, formatTime } from "../ui/format.ts";
import { Failure } from "../ui/states.tsx";
import { StatusBacklogsDocument } from "./operations.generated.ts";
import { BRISKLY } from "./pace.ts";

/** Each derived column that has work queued. */
export function Backfills({ template }: { template: string | null }) {
  const { data, error } = useRead(StatusBacklogsDocument, {}, BRISKLY);
  const backfills = (data?.templates.nodes ?? [])
    .filter(({ name }) => template === null || name === template)
    .flatMap(({ name: table, columns }) =>
      columns.flatMap(({ name, backlog }) => (backlog?.queued ? [{ name: `${table}.${name}`, ...backlog }] : [])),
    );
  if (backfills.length === 0) return error && <Failure error={error} />;
  return (
    <section className="card">
      <h2>Backfills</h2>
      <ul className="status-list">
        {backfills.map(({ name, streams, queued, from }) => (
          <li key={name}>
            <strong>{name}</strong>
            <div>
              <progress aria-label={name} max={streams} value={streams - queued} />
              <p className="muted">
                {formatCount(streams - queued)} of {counted(streams, "stream")} done
                {from && `, the rest from ${formatTime(from, "UTC")} UTC`}
              </p>
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}
