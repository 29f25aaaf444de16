import { Link } from "wouter";
import { useRead } from "../api/client.ts";
import { address, useStreamRef } from "../ui/places.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { DefinitionList } from "./definition-list.tsx";
import { Draft } from "./draft.tsx";
import { DefinitionsDocument, type DefinitionsQuery } from "./operations.generated.ts";
import "./edit.css";

function Workbench({ definitions }: { definitions: DefinitionsQuery }) {
  const { template, stream } = useStreamRef();
  const table = definitions.templates.nodes.find(({ name }) => name === template);
  const column = table?.columns.find(({ name }) => name === stream);
  const id = address("/edit", { template, stream });
  const alteration = column && `ALTER TABLE ${template} ALTER ${column.script ? "" : "COLUMN "}${column.ddl};\n`;
  const hint = table ? `-- ALTER TABLE ${template} ADD COLUMN name DOUBLE;\n` : "";
  return (
    <>
      {template && (stream ? !column : !table) && (
        <Empty>There is no {stream ? `column ${template}.${stream}` : `table ${template}`}.</Empty>
      )}

      <Draft
        key={id}
        id={id}
        opening={alteration ?? hint}
        subject={column?.derived ? { template, column: stream } : null}
        definitions={definitions}
      />
      <DefinitionList definitions={definitions} open={template} />
    </>
  );
}

export default function Edit() {
  const ref = useStreamRef();
  const { template, component, stream } = ref;
  const title = [template, component, stream].filter(Boolean).join(" / ") || "Definitions";
  return (
    <>
      <div className="heading">
        <title>{`${title} · Headrace`}</title>
        <h1>{title}</h1>
        {component && stream && (
          <nav aria-label="Views of this stream" className="tabs">
            <Link href={address("/stream", ref)}>Chart</Link>
            <Link href={address("/why", ref)}>Why</Link>
            <Link href={address("/edit", ref)} aria-current="page">
              Definition
            </Link>
          </nav>
        )}
      </div>
      <Loaded query={useRead(DefinitionsDocument, {})}>
        {(definitions) => <Workbench definitions={definitions} />}
      </Loaded>
    </>
  );
}
