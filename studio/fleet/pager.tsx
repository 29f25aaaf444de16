import { useState } from "react";
import type { PagingFragment } from "./operations.generated.ts";

/** A place in a connection, with the buttons that move it. Only the page on the screen is kept up to date. */
export function usePager() {
  const [cursors, setCursors] = useState<(string | null)[]>([]);
  const buttons = ({ hasNextPage, endCursor }: PagingFragment) =>
    (hasNextPage || cursors.length > 0) && (
      <div className="row">
        <button type="button" disabled={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
          Previous
        </button>
        <button
          type="button"
          disabled={!hasNextPage}
          onClick={() => endCursor !== cursors.at(-1) && setCursors([...cursors, endCursor])}
        >
          Next
        </button>
      </div>
    );
  return { after: cursors.at(-1), buttons };
}
