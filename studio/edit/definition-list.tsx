import { Link } from "wouter";
import { address } from "../ui/places.ts";
import { Empty } from "../ui/states.tsx";
import type { DefinitionsQuery } from "./operations.generated.ts";

/** With no more tables than this, all start unfolded. */
const FEW_TABLES = 3;

export function DefinitionList({ definitions, open }: { definitions: DefinitionsQuery; open: string | null }) {
  const tables = definitions.templates.nodes;
  const calendar = [...definitions.cycles, ...definitions.timeFilters].flatMap(({ ddl }) => ddl ?? []);
  return (
    <section className="card definitions" aria-label="Saved definitions">
      <h2>Tables</h2>
      {tables.length === 0 && <Empty>There are none yet. Write a CREATE TABLE statement, and save it.</Empty>}
      {tables.map(({ name: template, ddl, columns }) => (
        <details key={template} open={template === open || tables.length <= FEW_TABLES}>
          <summary>{template}</summary>
          <div className="stack">
            <pre>{ddl}</pre>
            <p className="row">
              <span className="muted">Edit</span>
              {columns.map(({ name: stream }) => (
                <Link key={stream} href={address("/edit", { template, stream })}>
                  {stream}
                </Link>
              ))}
            </p>
          </div>
        </details>
      ))}
      {calendar.length > 0 && (
        <details>
          <summary>Cycles and time filters</summary>
          <div className="stack">
            <pre>{calendar.join("\n")}</pre>
          </div>
        </details>
      )}
    </section>
  );
}
