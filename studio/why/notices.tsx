import { Link } from "wouter";
import { counted } from "../ui/format.ts";
import { address } from "../ui/places.ts";
import type { ShownStream } from "../ui/stream-page.tsx";
import type { DiagnosisQuery } from "./operations.generated.ts";
import { formatSpan } from "./words.ts";

interface NoticesProps {
  stream: ShownStream;
  root: NonNullable<DiagnosisQuery["stream"]>;
}

/** A failure is left out, since the derivation shows its error. */
export function Notices({ stream: { ref, component }, root: { notices, derivation } }: NoticesProps) {
  return notices
    .filter(({ cause }) => cause !== "FAILED")
    .map((notice) => (
      <div key={notice.cause} className="callout warn">
        <p>
          {notice.message} ({counted(notice.count, derivation ? "row" : "sample")} {formatSpan(notice, component.zone)})
        </p>
        {notice.from && (
          <Link href={address("/why", { ...ref, at: Date.parse(notice.from) })}>
            {derivation ? "Explain the first" : "Show the first"}
          </Link>
        )}
      </div>
    ));
}
