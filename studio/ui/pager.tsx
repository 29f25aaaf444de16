import { type ReactNode, useState } from "react";

interface PageButtonsProps {
  /** What is listed, for screen readers. */
  label?: string;
  /** Null where there is no such page. */
  onPrevious: (() => void) | null;
  onNext: (() => void) | null;
  children?: ReactNode;
}

export function PageButtons({ label, onPrevious, onNext, children }: PageButtonsProps) {
  const button = (name: string, go: (() => void) | null) => (
    <button type="button" aria-label={label && `${name} ${label}`} disabled={!go} onClick={() => go?.()}>
      {name}
    </button>
  );
  return (
    <div className="row pager">
      {button("Previous", onPrevious)}
      {button("Next", onNext)}
      {children && <span className="muted">{children}</span>}
    </div>
  );
}

/** A place in a list that pages by cursors, with the buttons that move it. */
export function usePager<Cursor = string | null>() {
  const [cursors, setCursors] = useState<Cursor[]>([]);
  const after = cursors.at(-1);
  const buttons = ({ hasNextPage, endCursor }: { hasNextPage: boolean; endCursor: Cursor }) =>
    (hasNextPage || cursors.length > 0) && (
      <PageButtons
        onPrevious={cursors.length > 0 ? () => setCursors(cursors.slice(0, -1)) : null}
        // While the next page loads, the one before it is still shown.
        onNext={hasNextPage ? () => endCursor !== after && setCursors([...cursors, endCursor]) : null}
      >
        Page {cursors.length + 1}
      </PageButtons>
    );
  return { after, buttons };
}
