import { Link } from "wouter";
import { useRead } from "../api/client.ts";
import { counted } from "../ui/format.ts";
import { usePager } from "../ui/pager.tsx";
import { address } from "../ui/places.ts";
import { Loaded } from "../ui/states.tsx";
import { FleetLinkedDocument, type LinkedTo } from "./operations.generated.ts";
import { SLOWLY } from "./pace.ts";

/** The components of `template` whose link points here now. */
export function LinkedFrom({ template, linkedTo }: { template: string; linkedTo: LinkedTo }) {
  const { after, buttons } = usePager();
  return (
    <section className="card">
      <h2>
        Linked from {template}.{linkedTo.link}
      </h2>
      <Loaded query={useRead(FleetLinkedDocument, { template, linkedTo, after }, { ...SLOWLY, keepsPrevious: true })}>
        {({ components: { totalCount, nodes, pageInfo } }) => (
          <>
            <p className="muted">{counted(totalCount, "component")} now</p>
            <div className="row">
              {nodes.map(({ id, name }) => (
                <Link key={id} href={address("/", { template, component: id })} className="button fleet-wraps">
                  {name}
                </Link>
              ))}
            </div>
            {buttons(pageInfo)}
          </>
        )}
      </Loaded>
    </section>
  );
}
