// A list of any length, of which only the rows in sight are drawn, and only their pages read.
import { useVirtualizer, type VirtualItem } from "@tanstack/react-virtual";
import { memo, useRef } from "react";
import { Link } from "wouter";
import { useRead } from "../api/client.ts";
import { counted, formatValue } from "../ui/format.ts";
import { address } from "../ui/places.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { FleetCountDocument, FleetPageDocument, type FleetPageQuery } from "./operations.generated.ts";
import { SLOWLY } from "./pace.ts";
import { useSettled } from "./settled.ts";

type Search = Record<"template" | "folder" | "name", string | null>;

const ROW_PX = 48;
const PAGE_ROWS = 50;
/** A page that is scrolled past sooner than this is never read. */
const GLIMPSE_MS = 60;

/** So that coming back from a component finds the list where it was left. */
let lastScroll = { search: "", offset: 0 };

const Row = memo(({ component }: { component: FleetPageQuery["components"]["nodes"][number] }) => {
  const { id, name, folder, template, streams } = component;
  return (
    <Link href={address("/", { template: template.name, component: id })}>
      <span>
        <strong>{name}</strong>
        <small>{[template.name, name !== id && id, folder !== "/" && folder].filter(Boolean).join(" · ")}</small>
      </span>
      {streams.slice(0, 4).map((stream) => (
        <span key={stream.name} className="fleet-latest">
          <span>{formatValue(stream.latest?.value, stream.column.unit)}</span>
          <small>{stream.name}</small>
        </span>
      ))}
    </Link>
  );
});

function Page({ search, skip, rows, count }: { search: Search; skip: number; rows: VirtualItem[]; count: number }) {
  const enabled = useSettled(true, skip === 0, GLIMPSE_MS);
  const { data, error } = useRead(FleetPageDocument, { ...search, skip, first: PAGE_ROWS }, { ...SLOWLY, enabled });
  return rows.map(({ index, start }) => {
    const component = data?.components.nodes[index - skip];
    return (
      <li key={index} aria-posinset={index + 1} aria-setsize={count} style={{ top: start, height: ROW_PX }}>
        {component ? <Row component={component} /> : <p className="muted">{error?.message ?? "Loading…"}</p>}
      </li>
    );
  });
}

function Rows({ search, count }: { search: Search; count: number }) {
  const scroller = useRef<HTMLElement>(null);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 15,
    initialOffset: () => (lastScroll.search === JSON.stringify(search) ? lastScroll.offset : 0),
    onChange({ scrollOffset }) {
      lastScroll = { search: JSON.stringify(search), offset: scrollOffset ?? 0 };
    },
  });
  const rows = virtualizer.getVirtualItems();
  const skipOf = ({ index }: VirtualItem) => index - (index % PAGE_ROWS);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: with the focus, it scrolls by Home, End and the page keys.
    <section ref={scroller} tabIndex={0} aria-label="Components" className="fleet-rows">
      <ul className="fleet-track" style={{ height: virtualizer.getTotalSize() }}>
        {[...new Set(rows.map(skipOf))].map((skip) => (
          <Page
            key={skip}
            search={search}
            skip={skip}
            count={count}
            rows={rows.filter((row) => skipOf(row) === skip)}
          />
        ))}
      </ul>
    </section>
  );
}

const NoMatch = ({ search: { template, folder, name } }: { search: Search }) =>
  name || folder ? (
    <Empty>
      <p>No component matches.</p>
      <Link href={address("/", { template })}>Show all</Link>
    </Empty>
  ) : (
    <Empty>
      <p>There are no components yet. The first write to one creates it.</p>
      <p>
        Import a file with <code>npx headrace import</code>, or call <code>samplesWrite</code> or{" "}
        <code>componentsCreate</code> in <a href="/graphql">the API</a>.
      </p>
    </Empty>
  );

export function ComponentList({ search }: { search: Search }) {
  // The first page is read beside the count, not after it.
  useRead(FleetPageDocument, { ...search, skip: 0, first: PAGE_ROWS });
  return (
    <Loaded query={useRead(FleetCountDocument, search, SLOWLY)}>
      {({ components: { totalCount } }) =>
        totalCount === 0 ? (
          <NoMatch search={search} />
        ) : (
          <>
            <p role="status" className="muted">
              {counted(totalCount, "component")}
            </p>
            <Rows key={JSON.stringify(search)} search={search} count={totalCount} />
          </>
        )
      }
    </Loaded>
  );
}
