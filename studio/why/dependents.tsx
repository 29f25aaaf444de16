import { useState } from "react";
import { Link } from "wouter";
import { useRead } from "../api/client.ts";
import { address, pathOf, refOf } from "../ui/places.ts";
import { StateBadge } from "../ui/state-badge.tsx";
import { Loaded } from "../ui/states.tsx";
import type { ShownStream } from "../ui/stream-page.tsx";
import { DependentsDocument } from "./operations.generated.ts";
import { Pager } from "./pager.tsx";
import { STATUS_EVERY_MS } from "./tree.tsx";

const PER_PAGE = 24;

export function Dependents({ stream: { ref, column } }: { stream: ShownStream }) {
  const [skip, setSkip] = useState(0);
  // One more than is shown tells whether another page follows.
  const variables = { ref, first: PER_PAGE + 1, skip };
  const query = useRead(DependentsDocument, variables, { keepsPrevious: true, everyMs: STATUS_EVERY_MS });
  const found = query.data?.stream?.dependents ?? [];
  const shown = found.slice(0, PER_PAGE);
  const hasMore = found.length > PER_PAGE;
  return (
    <section aria-label="Dependents" className="card">
      <h2>Dependents</h2>
      <Loaded query={query}>
        {() =>
          shown.length === 0 ? (
            <p className="muted">
              No {skip > 0 && "other "}stream reads this one's values.
              {column.references && " Streams that only follow the link are not listed."}
            </p>
          ) : (
            <ul className="why-dependents">
              {shown.map((stream) => (
                <li key={pathOf(refOf(stream))}>
                  <Link href={address("/why", refOf(stream))}>{pathOf(refOf(stream))}</Link>{" "}
                  {stream.derivation && <StateBadge state={stream.derivation.state} />}
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      {(skip > 0 || hasMore) && (
        <Pager label="dependents" skip={skip} size={PER_PAGE} shown={shown.length} hasMore={hasMore} onSkip={setSkip} />
      )}
    </section>
  );
}
