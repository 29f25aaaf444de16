// One component: its streams, what it links to, and what links to it.
import { useState } from "react";
import { Link } from "wouter";
import { useRead } from "../api/client.ts";
import { useChanges } from "../api/live.ts";
import { formatCount, formatTime, formatValue } from "../ui/format.ts";
import { address } from "../ui/places.ts";
import { StateBadge } from "../ui/state-badge.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { LinkedFrom } from "./linked-from.tsx";
import { FleetComponentDocument, type FleetComponentQuery } from "./operations.generated.ts";
import { SLOWLY } from "./pace.ts";

type Component = NonNullable<FleetComponentQuery["component"]>;

function Latest({ stream: { latest, column, linkHistory } }: { stream: Component["streams"][number] }) {
  const text = formatValue(latest?.value, column.unit);
  if (!column.references || !latest) return <span className="fleet-value">{text}</span>;
  const period = linkHistory?.nodes.find(({ target }) => target === text);
  if (period && !period.component) {
    return (
      <>
        {text} <span className="badge warn">Not found</span>
      </>
    );
  }
  const { id, name } = period?.component ?? { id: text, name: text };
  return (
    <Link href={address("/", { template: column.references, component: id })}>
      {column.references} / {name}
    </Link>
  );
}

const Streams = ({ template, component }: { template: string; component: Component }) => (
  <table className="fleet-streams">
    <thead>
      <tr>
        <th>Stream</th>
        <th>Latest</th>
        <th className="roomy">At</th>
        <th className="roomy number">Samples</th>
        <th>State</th>
      </tr>
    </thead>
    <tbody>
      {component.streams.map((stream) => {
        const ref = { template, component: component.id, stream: stream.name };
        return (
          <tr key={stream.name}>
            <th scope="row">
              <Link href={address("/stream", ref)}>{stream.name}</Link>
            </th>
            <td className="fleet-wraps">
              <Latest stream={stream} />
            </td>
            <td className="roomy time">{formatTime(stream.latest?.time, component.zone)}</td>
            <td className="roomy number">{formatCount(stream.count)}</td>
            <td>
              {stream.derivation ? (
                <Link href={address("/why", ref)} className="fleet-state">
                  <StateBadge state={stream.derivation.state} />
                </Link>
              ) : (
                <span className="muted">{stream.column.references ? "Link" : "Written"}</span>
              )}
            </td>
          </tr>
        );
      })}
    </tbody>
  </table>
);

export function ComponentPage({ template, id }: { template: string; id: string }) {
  const [since] = useState(Date.now);
  useChanges({ template, component: id });
  return (
    <Loaded query={useRead(FleetComponentDocument, { template, id, since }, SLOWLY)}>
      {({ component, templates }) =>
        component ? (
          <>
            <div className="heading">
              <title>{`${template}/${id} · Headrace`}</title>
              <h1>
                <Link href={address("/", { template })}>{template}</Link> / {component.name}
              </h1>
              <p className="muted">
                {component.name !== id && `${id} · `}
                Times in {component.zone}
                {component.folder !== "/" && (
                  <>
                    {" · "}
                    <Link href={address("/", { folder: component.folder })}>{component.folder}</Link>
                  </>
                )}
              </p>
            </div>
            <div className="card scrolls">
              <Streams template={template} component={component} />
            </div>
            {templates.nodes.flatMap(({ name: source, columns }) =>
              columns
                .filter(({ references }) => references === template)
                .map(({ name: link }) => (
                  <LinkedFrom
                    key={`${source}.${link}`}
                    template={source}
                    linkedTo={{ template, component: id, link }}
                  />
                )),
            )}
          </>
        ) : (
          <Empty>
            <h1>
              There is no component {template}/{id}
            </h1>
            <Link href="/">Find one in the fleet</Link>
          </Empty>
        )
      }
    </Loaded>
  );
}
