import { formatCount } from "../ui/format.ts";
import { PageButtons } from "../ui/pager.tsx";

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
  <PageButtons
    label={label}
    onPrevious={skip > 0 ? () => onSkip(skip - size) : null}
    onNext={hasMore ? () => onSkip(skip + size) : null}
  >
    {shown > 0 &&
      `${formatCount(skip + 1)} to ${formatCount(skip + shown)}${total === undefined ? "" : ` of ${formatCount(total)}`}`}
  </PageButtons>
);
