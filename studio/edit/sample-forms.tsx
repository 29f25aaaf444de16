import { useState } from "react";
import { call, useRead } from "../api/client.ts";
import { formatTime, formatValue, millisecondsOf } from "../ui/format.ts";
import { pathOf } from "../ui/places.ts";
import { Loaded } from "../ui/states.tsx";
import type { ShownStream } from "../ui/stream-page.tsx";
import { ChangeDialog } from "./change-dialog.tsx";
import { type FormProps, LinkForm, spelled } from "./link-form.tsx";
import { DeleteSampleDocument, SampleAtDocument, WriteSampleDocument } from "./operations.generated.ts";
import { readTime, TimeField } from "./time-field.tsx";

const MINUTE_MS = 60_000;

/** A field for a time, and the sample that is stored at exactly that time. */
function useChosenSample({ ref, component: { zone } }: ShownStream, at: number) {
  const [text, setText] = useState(formatTime(at, zone));
  const { time } = readTime(text, zone);
  const range = { from: time ?? 0, to: (time ?? 0) + 1 };
  const query = useRead(SampleAtDocument, { ref, ...range }, { enabled: time !== undefined });
  const samples = query.data?.stream?.samples;
  const stored = samples && samples.times[0] === time ? { value: samples.values[0] } : null;
  return { time, range, query, stored, field: <TimeField label="Time" zone={zone} text={text} onChange={setText} /> };
}

/** What does not parse goes as text, which the server takes as a value's name or refuses in its own words. */
function readValue(text: string, { column: { type }, component }: ShownStream): unknown {
  if (type === "STRING") return text;
  if (type === "DATETIME") return readTime(text, component.zone).time ?? text;
  try {
    const value: unknown = JSON.parse(text);
    // A null would delete the sample without asking.
    return value === null || (type === "LONG" && !Number.isSafeInteger(value)) ? text.trim() : value;
  } catch {
    return text;
  }
}

function CorrectionForm({ stream, at, onClose }: FormProps) {
  const { ref, column } = stream;
  const { time, query, stored, field } = useChosenSample(stream, at);
  const [text, setText] = useState("");
  const isComplete = time !== undefined && query.isSuccess && text !== "";
  const otherwise = query.data?.stream?.column.snap
    ? "This becomes the value of the interval that holds the time, in place of any other."
    : "This adds a sample.";
  const write = () =>
    call(WriteSampleDocument, { ref, times: [spelled(time ?? at)], values: [readValue(text, stream)] });
  return (
    <ChangeDialog title={`Correct ${pathOf(ref)}`} action="Save" change={isComplete ? write : null} onClose={onClose}>
      {field}
      <label>
        New value ({column.unit ?? column.type.toLowerCase()})
        <input value={text} autoComplete="off" onChange={(event) => setText(event.target.value)} />
      </label>
      {time !== undefined && (
        <Loaded query={query}>
          {() => (
            <p>
              {stored ? `This replaces ${formatValue(stored.value, column.unit)}.` : otherwise} All that reads it is
              derived again.
            </p>
          )}
        </Loaded>
      )}
    </ChangeDialog>
  );
}

function DeletionForm({ stream, at, onClose }: FormProps) {
  const { ref, column, component } = stream;
  const { time, range, query, stored, field } = useChosenSample(stream, at);
  const remove = stored && (() => call(DeleteSampleDocument, { ref, ...range }));
  return (
    <ChangeDialog title={`Delete from ${pathOf(ref)}`} action="Delete" isDestructive change={remove} onClose={onClose}>
      {field}
      {time !== undefined && (
        <Loaded query={query}>
          {() =>
            stored ? (
              <p className="callout bad">
                This removes the {column.references ? "move to" : "sample"} {formatValue(stored.value, column.unit)} at{" "}
                {formatTime(time, component.zone)}. It cannot be undone.
              </p>
            ) : (
              <p>Nothing is stored at this time.</p>
            )
          }
        </Loaded>
      )}
    </ChangeDialog>
  );
}

/** The forms open at `at`. Without it, a move begins now, and the others open at the last sample. */
export function SampleActions({ stream, at }: { stream: ShownStream; at: number | null }) {
  const [open, setOpen] = useState<"move" | "correct" | "delete" | null>(null);
  if (stream.column.derived) return null;
  const isLink = stream.column.references !== null;
  const now = Math.floor(Date.now() / MINUTE_MS) * MINUTE_MS;
  const last = stream.tail ? millisecondsOf(stream.tail) : now;
  const form = { stream, at: at ?? (open === "move" ? now : last), onClose: () => setOpen(null) };
  return (
    <div className="row">
      <button type="button" onClick={() => setOpen(isLink ? "move" : "correct")}>
        {isLink ? "Move or backdate" : "Correct a sample"}
      </button>
      <button type="button" disabled={stream.count === 0} onClick={() => setOpen("delete")}>
        {isLink ? "Delete a move" : "Delete a sample"}
      </button>
      {open === "move" && <LinkForm {...form} />}
      {open === "correct" && <CorrectionForm {...form} />}
      {open === "delete" && <DeletionForm {...form} />}
    </div>
  );
}
