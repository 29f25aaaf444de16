// The frame of the views of one stream: its name, what it is, and the tabs between them.
import { Fragment, type ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useRead } from "../api/client.ts";
import { counted } from "./format.ts";
import { StreamHeadingDocument, type StreamHeadingQuery } from "./operations.generated.ts";
import { address, pathOf, type StreamRef, usePlace, useStreamRef } from "./places.ts";
import { StateBadge } from "./state-badge.tsx";
import { Empty, Loaded } from "./states.tsx";

export type ShownStream = NonNullable<StreamHeadingQuery["stream"]> & { ref: StreamRef };

function factsOf({ column, component, count }: ShownStream): string {
  const kind = column.cycle ? `each ${column.cycle}` : column.kind.toLowerCase();
  const role = column.references ? `link to ${column.references}` : column.type.toLowerCase();
  return [role, column.unit, kind, counted(count, "sample"), component.zone].filter(Boolean).join(" · ");
}

function Heading({ stream }: { stream: ShownStream }) {
  const { ref, component, derivation } = stream;
  const [path] = useLocation();
  const [place] = usePlace();
  const kept = { ...ref, from: place.get("from"), to: place.get("to") };
  const tab = (href: "/stream" | "/why", name: string) => (
    <Link href={address(href, kept)} aria-current={path === href ? "page" : undefined}>
      {name}
    </Link>
  );
  return (
    <div className="heading">
      <title>{`${pathOf(ref)} · Headrace`}</title>
      <h1>
        <Link href={address("/", { template: ref.template })}>{ref.template}</Link> /{" "}
        <Link href={address("/", { template: ref.template, component: ref.component })}>{component.name}</Link> /{" "}
        {ref.stream}
      </h1>
      {derivation && <StateBadge state={derivation.state} />}
      <nav aria-label="Views of this stream" className="tabs">
        {tab("/stream", "Chart")}
        {tab("/why", "Why")}
        <Link href={address("/edit", ref)}>Definition</Link>
      </nav>
      <p className="muted">{factsOf(stream)}</p>
    </div>
  );
}

export function StreamPage({ children }: { children(stream: ShownStream): ReactNode }) {
  const ref = useStreamRef();
  return (
    <Loaded query={useRead(StreamHeadingDocument, { ref })}>
      {({ stream }) =>
        stream ? (
          <Fragment key={pathOf(ref)}>
            <Heading stream={{ ...stream, ref }} />
            {children({ ...stream, ref })}
          </Fragment>
        ) : (
          <Empty>
            <h1>There is no stream {pathOf(ref)}</h1>
            <Link href="/">Find one in the fleet</Link>
          </Empty>
        )
      }
    </Loaded>
  );
}
