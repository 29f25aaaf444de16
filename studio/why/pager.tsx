import { formatCount } from "../ui/format.ts";

interface PagerProps {
  /** What is listed, for screen readers. */
  label: string;
  skip: number;
  size: number;
  shown: number;
  hasMore: boolean;
  total?: number;
  onSkip(skip: number): void;
}

export const Pager = ({ label, skip, size, shown, hasMore, total, onSkip }: PagerProps) => (
  <div className="row why-pager">
    <button type="button" aria-label={`Previous ${label}`} disabled={skip === 0} onClick={() => onSkip(skip - size)}>
      Previous
    </button>
    <button type="button" aria-label={`Next ${label}`} disabled={!hasMore} onClick={() => onSkip(skip + size)}>
      Next
    </button>
    {shown > 0 && (
      <span className="muted">
        {formatCount(skip + 1)} to {formatCount(skip + shown)}
        {total !== undefined && ` of ${formatCount(total)}`}
      </span>
    )}
  </div>
);
