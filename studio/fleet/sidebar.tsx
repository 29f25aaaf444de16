import { Link } from "wouter";
import { useRead } from "../api/client.ts";
import { formatCount } from "../ui/format.ts";
import { usePager } from "../ui/pager.tsx";
import { address } from "../ui/places.ts";
import { Failure } from "../ui/states.tsx";
import { FleetFoldersDocument, type FleetTemplatesQuery } from "./operations.generated.ts";
import { SLOWLY } from "./pace.ts";

type Place = Record<"template" | "folder" | "q", string | null>;

const Choice = ({ to, isChosen, name, count }: { to: Place; isChosen: boolean; name: string; count?: number }) => (
  <Link href={address("/", to)} aria-current={isChosen || undefined} title={name}>
    <span>{name}</span> {count !== undefined && <small>{formatCount(count)}</small>}
  </Link>
);

/** Only the folders on the way to the chosen one are open. */
function Folders({ parent, place }: { parent: string; place: Place }) {
  const { after, buttons } = usePager();
  const { data, error } = useRead(FleetFoldersDocument, { template: place.template, parent, after }, SLOWLY);
  if (!data) return error && <Failure error={error} />;
  const { nodes, pageInfo } = data.folders;
  if (nodes.length === 0 && !after) return null;
  return (
    <>
      {parent === "/" && <h2>Folders</h2>}
      <ul>
        {parent === "/" && (
          <li>
            <Choice to={{ ...place, folder: null }} isChosen={!place.folder} name="All folders" />
          </li>
        )}
        {nodes.map(({ path, componentCount }) => (
          <li key={path}>
            <Choice
              to={{ ...place, folder: path }}
              isChosen={path === place.folder}
              name={path.slice(path.lastIndexOf("/") + 1)}
              count={componentCount}
            />
            {`${place.folder}/`.startsWith(`${path}/`) && <Folders parent={path} place={place} />}
          </li>
        ))}
      </ul>
      {buttons(pageInfo)}
    </>
  );
}

export function Sidebar({ templates, place }: { templates: FleetTemplatesQuery["templates"]["nodes"]; place: Place }) {
  const total = templates.reduce((sum, { componentCount }) => sum + componentCount, 0);
  return (
    <nav aria-label="Templates and folders" className="card fleet-side">
      <h2>Templates</h2>
      <ul>
        <li>
          <Choice to={{ ...place, template: null }} isChosen={!place.template} name="All templates" count={total} />
        </li>
        {templates.map(({ name, componentCount }) => (
          <li key={name}>
            <Choice
              to={{ ...place, template: name }}
              isChosen={name === place.template}
              name={name}
              count={componentCount}
            />
          </li>
        ))}
      </ul>
      <Folders key={place.template} parent="/" place={place} />
    </nav>
  );
}
