import { useState } from "react";
import { call, useRead } from "../api/client.ts";
import { formatTime, formatValue } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";
import type { ShownStream } from "../ui/stream-page.tsx";
import { ChangeDialog } from "./change-dialog.tsx";
import { ComponentField, useSuggestions } from "./component-field.tsx";
import { MovesAroundDocument, type MovesAroundQuery, WriteSampleDocument } from "./operations.generated.ts";
import { readTime, TimeField } from "./time-field.tsx";

export interface FormProps {
  stream: ShownStream;
  at: number;
  onClose(): void;
}

/** The server would take some weeks of 1970 for epoch seconds, if they came as numbers. */
export const spelled = (time: number): string => new Date(time).toISOString();

const targetName = (value: unknown): string => (value == null ? "nothing" : formatValue(value));

interface EffectProps {
  moves: NonNullable<MovesAroundQuery["stream"]>;
  time: number;
  target: string | null;
  zone: string;
}

function Effect({ moves: { earlier, later }, time, target, zone }: EffectProps) {
  const [until] = later.times;
  const before = targetName(earlier.values[0]);
  return (
    <>
      <p>
        From <span className="time">{formatTime(time, zone)}</span>{" "}
        <span className="time">{until === undefined ? "on" : `until ${formatTime(until, zone)}`}</span> it will point at{" "}
        <strong>{targetName(target)}</strong>. As stored, it points at {before} then.
      </p>
      {earlier.times[0] === time && <p className="callout warn">This replaces the move to {before} at that time.</p>}
      {until !== undefined && (
        <div className="callout warn stays">
          <p>These later moves stay in place:</p>
          <ul>
            {later.times.map((each, i) => (
              <li key={each}>
                {formatTime(each, zone)} to {targetName(later.values[i])}
              </li>
            ))}
            {later.next && <li>and all from {formatTime(later.next, zone)} on</li>}
          </ul>
        </div>
      )}
    </>
  );
}

export function LinkForm({ stream: { ref, column, component }, at, onClose }: FormProps) {
  const { zone } = component;
  const template = column.references ?? "";
  const [when, setWhen] = useState(formatTime(at, zone));
  const [text, setText] = useState("");
  const [unlinks, setUnlinks] = useState(false);
  const { time } = readTime(when, zone);
  const target = unlinks ? null : text;
  const isComplete = time !== undefined && target !== "";
  const moves = useRead(MovesAroundDocument, { ref, after: (time ?? 0) + 1 }, { enabled: time !== undefined });
  const targets = useSuggestions(template, text);
  const move =
    isComplete && moves.data && (() => call(WriteSampleDocument, { ref, times: [spelled(time)], values: [target] }));
  return (
    <ChangeDialog
      title={`Move ${ref.stream} of ${component.name}`}
      action="Move"
      change={move || null}
      onClose={onClose}
    >
      <ComponentField label="Target" template={template} text={text} onChange={setText} isDisabled={unlinks} />
      {column.kind !== "INTERVAL" && (
        <label className="choice">
          <input type="checkbox" checked={unlinks} onChange={(event) => setUnlinks(event.target.checked)} />
          Link to nothing
        </label>
      )}
      <TimeField label="From" zone={zone} text={when} onChange={setWhen} />
      {target && !targets.isPlaceholderData && targets.data?.component === null && (
        <p className="callout warn">
          No {template} has the id {target}. Unless that is a UUID, the link is unresolved until one is created.
        </p>
      )}
      {isComplete && (
        <Loaded query={moves}>
          {({ stream }) => stream && <Effect moves={stream} time={time} target={target} zone={zone} />}
        </Loaded>
      )}
    </ChangeDialog>
  );
}
