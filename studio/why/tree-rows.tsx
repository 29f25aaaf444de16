// The kinds of row in the tree of precedents.
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatCount, formatTime, NOTHING } from "../ui/format.ts";
import { address, pathOf, refOf } from "../ui/places.ts";
import { StateBadge } from "../ui/state-badge.tsx";
import type { FactsFragment } from "./operations.generated.ts";

const FACTS = ["State", "Modified", "Head", "Tail", "Calculated up to", "Changes waiting"];

/** What every row of one tree shares. All its times are in the root's zone, so that they can be compared. */
export interface TreeContext {
  zone: string;
  blocker: { message: string; stream: FactsFragment } | null;
}

const indented = (depth: number) => ({ paddingLeft: `${0.3 + depth * 0.8}rem` });

export const pathOfStream = (stream: Parameters<typeof refOf>[0]): string => pathOf(refOf(stream));

export const HeadRow = () => (
  <tr>
    <th scope="col">Stream</th>
    {FACTS.map((name) => (
      <th key={name} scope="col">
        {name}
      </th>
    ))}
  </tr>
);

export const WideRow = ({ depth, tone, children }: { depth: number; tone?: string; children: ReactNode }) => (
  <tr className={tone}>
    <td colSpan={FACTS.length + 1} style={indented(depth)}>
      <div className="why-wide">{children}</div>
    </td>
  </tr>
);

interface StreamRowProps {
  tree: TreeContext;
  stream: FactsFragment;
  depth: number;
  note?: string | null;
  /** Left out for a stream that cannot be opened. */
  toggle?: { isOpen: boolean; onClick(): void };
}

export function StreamRow({ tree: { zone, blocker }, stream, depth, note, toggle }: StreamRowProps) {
  const { derivation, modifiedAt, head, tail } = stream;
  const path = pathOfStream(stream);
  const isBlocker = blocker !== null && pathOfStream(blocker.stream) === path;
  const times = [modifiedAt?.replace(/\.\d+/, ""), head, tail, derivation?.calculatedUpTo];
  return (
    <>
      <tr className={isBlocker ? "why-blocker" : undefined}>
        <th scope="row" style={indented(depth)}>
          <div className="why-node">
            {toggle ? (
              <button
                type="button"
                aria-label={`Precedents of ${path}`}
                aria-expanded={toggle.isOpen}
                onClick={toggle.onClick}
              />
            ) : (
              <span />
            )}
            <div>
              <Link href={address("/why", refOf(stream))}>{path}</Link>{" "}
              {isBlocker && <span className="badge">Blocker</span>}
              {derivation && (
                <code className="why-formula">= {derivation.formula ?? `script ${derivation.script?.name}`}</code>
              )}
              {note && <p className="why-note">{note}</p>}
            </div>
          </div>
        </th>
        <td>{derivation ? <StateBadge state={derivation.state} /> : <span className="badge">Written</span>}</td>
        {times.map((time, i) => (
          <td key={FACTS[i + 1]} className="time">
            {formatTime(time, zone)}
          </td>
        ))}
        <td className="number">{derivation ? formatCount(derivation.changesWaiting) : NOTHING}</td>
      </tr>
      {isBlocker && (
        <WideRow depth={depth} tone="why-blocker">
          {blocker.message}
        </WideRow>
      )}
    </>
  );
}
