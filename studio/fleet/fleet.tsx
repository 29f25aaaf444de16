import { Link } from "wouter";
import { useRead } from "../api/client.ts";
import { address, usePlace } from "../ui/places.ts";
import { Loaded } from "../ui/states.tsx";
import { Begin } from "./begin.tsx";
import { ComponentPage } from "./component.tsx";
import { ComponentList } from "./component-list.tsx";
import { FleetTemplatesDocument } from "./operations.generated.ts";
import { SLOWLY } from "./pace.ts";
import { useSettled } from "./settled.ts";
import { Sidebar } from "./sidebar.tsx";
import "./fleet.css";

const TYPING_MS = 150;

function Browser() {
  const [place, change] = usePlace();
  const [template, folder, q] = [place.get("template"), place.get("folder"), place.get("q")];
  const name = useSettled(q, q, TYPING_MS);
  return (
    <Loaded query={useRead(FleetTemplatesDocument, {}, SLOWLY)}>
      {({ templates }) =>
        templates.nodes.length === 0 ? (
          <Begin />
        ) : (
          <div className="fleet">
            <title>{`${template ?? "Fleet"} · Headrace`}</title>
            <Sidebar templates={templates.nodes} place={{ template, folder, q }} />
            <section className="card">
              <div className="row">
                <h1>{template ?? "All components"}</h1>
                {folder && <span className="muted fleet-wraps">in {folder}</span>}
                {template && <Link href={address("/edit", { template })}>Definition</Link>}
                <input
                  type="search"
                  className="end fleet-search"
                  aria-label="Search by id or name"
                  placeholder="Search by id or name"
                  value={q ?? ""}
                  onChange={({ target }) => change({ q: target.value || null }, { replace: true })}
                />
              </div>
              <ComponentList search={{ template, folder, name }} />
            </section>
          </div>
        )
      }
    </Loaded>
  );
}

export default function Fleet() {
  const [place] = usePlace();
  const [template, id] = [place.get("template"), place.get("component")];
  return template && id ? <ComponentPage key={`${template}/${id}`} template={template} id={id} /> : <Browser />;
}
