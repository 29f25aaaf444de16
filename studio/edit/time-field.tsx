import { DateTime } from "luxon";
import { useId } from "react";
import { formatTime } from "../ui/format.ts";

const WRITTEN_TIME = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d{1,3})?)?) ?(Z|[+-]\d\d:\d\d)?)?$/;

interface Reading {
  time?: number;
  problem?: string;
  /** The two times that it could mean. */
  choices?: string[];
}

/** Reads what `formatTime` writes. It never guesses at a time that the zone's clocks skip or repeat. */
export function readTime(text: string, zone: string): Reading {
  const [, date, clock = "00:00", offset = ""] = WRITTEN_TIME.exec(text.trim()) ?? [];
  const local = DateTime.fromISO(`${date}T${clock}${offset}`, { zone });
  if (!local.isValid) return { problem: "Write a time like 2025-09-15 14:30." };
  if (offset) return { time: local.toMillis() };
  if (+local.setZone("UTC", { keepLocalTime: true }) !== +DateTime.fromISO(`${date}T${clock}Z`)) {
    return { problem: `The clocks of ${zone} skip this time. Choose an earlier or a later one.` };
  }
  const choices = local.getPossibleOffsets().map((each) => formatTime(each.toMillis(), zone));
  if (choices.length > 1) return { problem: `The clocks of ${zone} show this time twice. Choose one:`, choices };
  return { time: local.toMillis() };
}

interface TimeFieldProps {
  label: string;
  zone: string;
  text: string;
  onChange(text: string): void;
  isOptional?: boolean;
}

export function TimeField({ label, zone, text, onChange, isOptional }: TimeFieldProps) {
  const { problem, choices }: Reading = isOptional && !text ? {} : readTime(text, zone);
  const hint = useId();
  return (
    <div className="field">
      <label>
        {label} ({zone})
        <input
          value={text}
          placeholder="yyyy-mm-dd hh:mm"
          autoComplete="off"
          aria-invalid={Boolean(problem)}
          aria-describedby={hint}
          onChange={(event) => onChange(event.target.value)}
        />
      </label>
      <div id={hint} className="row muted" aria-live="polite">
        {problem}
        {choices?.map((choice) => (
          <button key={choice} type="button" onClick={() => onChange(choice)}>
            {choice}
          </button>
        ))}
      </div>
    </div>
  );
}
