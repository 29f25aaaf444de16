// One variable of an explained row, with what each member gave it.
import { Link } from "wouter";
import { counted, formatTime, formatValue, millisecondsOf } from "../ui/format.ts";
import { address, pathOf, refOf } from "../ui/places.ts";
import { type ExplainedRow, earlierRowOf, leadOf } from "./leads.ts";
import type { InputFragment, MemberFragment, ReadingFragment } from "./operations.generated.ts";
import { formatReading, formatSpan } from "./words.ts";

function fillOf({ sample, window }: NonNullable<MemberFragment["filledFrom"]>, zone: string): string {
  const source = sample ? `the sample of ${formatTime(sample, zone)}` : "its first value";
  return `Filled from ${source}${window ? `, in the window ${formatSpan(window, zone)}` : ""}`;
}

function Member({ member, lead, row }: { member: MemberFragment; lead: string; row: ExplainedRow }) {
  const { stream, value, former, filledFrom, links, gap } = member;
  return (
    <li>
      <div className="why-equation">
        <span>
          <Link href={lead}>{pathOf(refOf(stream))}</Link>{" "}
          {former && <span className="badge">{member.counted ? "Former member" : "Former member, not counted"}</span>}
        </span>
        <span>{formatValue(value, stream.column.unit)}</span>
      </div>
      {links.map((link) => {
        const ref = refOf(link.stream);
        const at = link.from ? millisecondsOf(link.from) : row.time;
        return (
          <p key={JSON.stringify([ref, link.from])} className="why-note">
            <Link href={address("/why", { ...ref, at })}>{pathOf(ref)}</Link> → {link.target.id}{" "}
            {formatSpan(link, row.zone)}
          </p>
        );
      })}
      {filledFrom && <p className="why-note">{fillOf(filledFrom, row.zone)}</p>}
      {member.notes.map((note) => (
        <p key={note} className="why-note">
          {note}
        </p>
      ))}
      {gap && <p className="why-note">{gap}</p>}
    </li>
  );
}

interface InputProps {
  row: ExplainedRow;
  reading: ReadingFragment;
  input: InputFragment;
}

export function Input({ row, reading, input }: InputProps) {
  const { name, value, window, defaulted, gap, members, memberCount } = input;
  const earlier = earlierRowOf(row, reading, input);
  return (
    <li className="why-input">
      <div className="why-equation">
        <span>
          <code className="why-variable">{name}</code> {defaulted && <span className="badge warn">Default</span>}
        </span>
        <strong>{formatValue(value)}</strong>
      </div>
      <p className="why-note">{formatReading(reading)}</p>
      {window && <p className="why-note">Window {formatSpan(window, row.zone)}</p>}
      {gap && <p className="why-gap">{gap}</p>}
      {earlier && <Link href={earlier}>Explain the earlier row that handed it on</Link>}
      {members.length > 0 && (
        <ul className="why-members">
          {members.map((member) => (
            <Member
              key={pathOf(refOf(member.stream))}
              member={member}
              lead={leadOf(row, reading, input, member)}
              row={row}
            />
          ))}
        </ul>
      )}
      {memberCount > members.length && (
        <p className="why-note">and {counted(memberCount - members.length, "more member")}</p>
      )}
    </li>
  );
}
