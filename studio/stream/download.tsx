import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { cellTypeOf, csv } from "../../api/client/formats.ts";
import { linesOf } from "../../api/client/lines.ts";
import { createStampWriter } from "../../api/client/stamps.ts";
import type { ValueType } from "../../api/language/value-types.ts";
import { EXPORT_BATCH_SAMPLES } from "../../api/limits.ts";
import type { Range } from "../../api/time/ranges.ts";
import { counted } from "../ui/format.ts";
import { Failure } from "../ui/states.tsx";
import type { ShownStream } from "../ui/stream-page.tsx";
import { readSamples } from "./samples.ts";

/** The file that `headrace export` would write, a page at a time. */
async function* csvPages(stream: ShownStream, { from, to }: Range) {
  const { ref, column, component } = stream;
  const format = csv({
    namesComponent: false,
    headings: [ref.stream === "time" ? "value" : ref.stream],
    types: [cellTypeOf(column.type.replace("_ARRAY", "[]") as ValueType, column.references)],
    stamp: createStampWriter(component.zone),
  });
  yield { text: [format.header], rows: 0 };
  for (let next = from; next < to; ) {
    const page = await readSamples(stream, { from: next, to }, EXPORT_BATCH_SAMPLES);
    yield { text: [...linesOf([{ component: ref.component, columns: [page] }], format)], rows: page.times.length };
    next = page.next;
  }
}

function save(name: string, parts: Blob[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function Download({ stream, range }: { stream: ShownStream; range: Range }) {
  const [rows, setRows] = useState(0);
  const current = useRef<AbortController>(null);
  const stop = () => current.current?.abort();
  useEffect(() => () => current.current?.abort(), []);
  const { mutate, isPending, error } = useMutation({
    async mutationFn() {
      current.current = new AbortController();
      const { signal } = current.current;
      const parts: Blob[] = [];
      setRows(0);
      for await (const page of csvPages(stream, range)) {
        if (signal.aborted) return;
        parts.push(new Blob(page.text));
        setRows((sofar) => sofar + page.rows);
      }
      const { template, component, stream: name } = stream.ref;
      save(`${template}-${component}-${name}.csv`, parts);
    },
  });
  return (
    <>
      <button type="button" onClick={() => (isPending ? stop() : mutate())}>
        {isPending ? `Stop (${counted(rows, "row")})` : "Download CSV"}
      </button>
      {error && <Failure error={error} />}
    </>
  );
}
