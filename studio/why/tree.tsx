// The tree of precedents. Each branch is read when it is opened, a page of targets at a time.
import { useState } from "react";
import { useRead } from "../api/client.ts";
import { useChanges } from "../api/live.ts";
import { counted } from "../ui/format.ts";
import { refOf } from "../ui/places.ts";
import { Loaded } from "../ui/states.tsx";
import { type FactsFragment, PrecedentsDocument, type PrecedentsQuery } from "./operations.generated.ts";
import { Pager } from "./pager.tsx";
import { HeadRow, pathOfStream, StreamRow, type TreeContext, WideRow } from "./tree-rows.tsx";
import { formatReading, formatSpan } from "./words.ts";

const TARGETS_PER_PAGE = 10;
/** No event tells of work that is only queued. */
export const STATUS_EVERY_MS = 3000;

type Variable = NonNullable<NonNullable<PrecedentsQuery["stream"]>["derivation"]>["variables"][number];
type Target = Variable["targets"][number];

interface BranchProps {
  tree: TreeContext;
  stream: FactsFragment;
  /** The paths from the root down to the stream's parent. */
  above: string[];
}

function usePrecedents({ tree, stream }: BranchProps, skip: number) {
  const variables = { ref: refOf(stream), first: TARGETS_PER_PAGE, skip, isBlocked: tree.blocker !== null };
  return useRead(PrecedentsDocument, variables, { keepsPrevious: true, everyMs: STATUS_EVERY_MS });
}

const isLinked = ({ source }: Variable) => source.startsWith("VIA");

function linkNote({ ranges }: Target, zone: string): string | null {
  const last = ranges.at(-1);
  const earlier = ranges.length > 1 ? `, and ${counted(ranges.length - 1, "time")} before` : "";
  return last ? `Linked ${formatSpan(last, zone)}${earlier}` : null;
}

function VariableRows({ firstPage, trail, ...branch }: BranchProps & { firstPage: Variable; trail?: string }) {
  const { tree, stream, above } = branch;
  const [skip, setSkip] = useState(0);
  const variables = usePrecedents(branch, skip).data?.stream?.derivation?.variables;
  const variable = variables?.find(({ name }) => name === firstPage.name) ?? firstPage;
  const { name, targets, targetCount, unresolved } = variable;
  // All targets are of one column, so one subscription covers them.
  const watched = refOf(targets[0]?.stream ?? stream);
  useChanges(targetCount > 1 ? { ...watched, component: undefined } : watched);
  const depth = 2 * above.length + 1;
  return (
    <>
      <WideRow depth={depth} tone="why-reading">
        <code className="why-variable">{name}</code> {isLinked(variable) && <span className="badge busy">Linked</span>}{" "}
        <span className="why-note">{formatReading(variable)}</span>
        {unresolved && <p className="why-gap">{unresolved}</p>}
      </WideRow>
      {targets.map((target) => (
        <Branch
          key={pathOfStream(target.stream)}
          tree={tree}
          stream={target.stream}
          above={[...above, pathOfStream(stream)]}
          note={isLinked(variable) ? linkNote(target, tree.zone) : null}
          isOnTrail={pathOfStream(target.stream) === trail}
        />
      ))}
      {(skip > 0 || targetCount > TARGETS_PER_PAGE) && (
        <WideRow depth={depth + 1}>
          <Pager
            label={`targets of ${name}`}
            skip={skip}
            size={TARGETS_PER_PAGE}
            shown={targets.length}
            total={targetCount}
            hasMore={skip + TARGETS_PER_PAGE < targetCount}
            onSkip={setSkip}
          />
        </WideRow>
      )}
    </>
  );
}

/** The path of the target that is the blocker or, failing that, of the first that it holds up. */
function nextOnTrail(variables: Variable[], blocker: string, visited: string[]): string | undefined {
  const streams = variables.flatMap(({ targets }) => targets.map(({ stream }) => stream));
  const heldUp = streams.filter(
    ({ derivation }) => derivation?.blocker && pathOfStream(derivation.blocker.stream) === blocker,
  );
  if (streams.some((stream) => pathOfStream(stream) === blocker)) return blocker;
  return heldUp.map(pathOfStream).find((path) => !visited.includes(path));
}

function Precedents({ isOnTrail, ...branch }: BranchProps & { isOnTrail: boolean }) {
  const { tree, stream, above } = branch;
  const query = usePrecedents(branch, 0);
  const variables = query.data?.stream?.derivation?.variables;
  const depth = 2 * above.length + 1;
  const path = pathOfStream(stream);
  const sought = isOnTrail && tree.blocker && pathOfStream(tree.blocker.stream) !== path ? tree.blocker.stream : null;
  const trail = sought ? nextOnTrail(variables ?? [], pathOfStream(sought), [...above, path]) : undefined;
  return (
    <>
      {(!variables || query.error) && (
        <WideRow depth={depth}>
          <Loaded query={query}>{() => null}</Loaded>
        </WideRow>
      )}
      {variables?.map((variable) => (
        <VariableRows key={variable.name} {...branch} firstPage={variable} trail={trail} />
      ))}
      {variables && sought && !trail && (
        <StreamRow tree={tree} stream={sought} depth={depth + 1} note="On a later page, or further down" />
      )}
    </>
  );
}

/** The trail leads from the root to the blocker, and is open until somebody closes it. */
function Branch({ note, isOnTrail, ...branch }: BranchProps & { note?: string | null; isOnTrail: boolean }) {
  const { tree, stream, above } = branch;
  const [chosen, choose] = useState<boolean>();
  const isRepeated = above.includes(pathOfStream(stream));
  const canOpen = stream.derivation !== null && !isRepeated;
  const isOpen = canOpen && (chosen ?? isOnTrail);
  return (
    <>
      <StreamRow
        tree={isRepeated ? { ...tree, blocker: null } : tree}
        stream={stream}
        depth={2 * above.length}
        note={isRepeated ? "Already shown above" : note}
        toggle={canOpen ? { isOpen, onClick: () => choose(!isOpen) } : undefined}
      />
      {isOpen && <Precedents {...branch} isOnTrail={isOnTrail} />}
    </>
  );
}

export function Tree({ tree, stream }: { tree: TreeContext; stream: FactsFragment }) {
  return (
    <section aria-label="Precedents" className="card">
      <h2>Precedents</h2>
      <div className="scrolls why-frame">
        <table className="why-tree">
          <thead>
            <HeadRow />
          </thead>
          <tbody>
            <Branch tree={tree} stream={stream} above={[]} isOnTrail />
          </tbody>
        </table>
      </div>
    </section>
  );
}
