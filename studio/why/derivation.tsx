// What derives a stream, and what stands in its way.
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { call, refresh } from "../api/client.ts";
import { counted, formatCount, formatTime } from "../ui/format.ts";
import { address, pathOf, refOf, type StreamRef } from "../ui/places.ts";
import { Failure } from "../ui/states.tsx";
import type { ShownStream } from "../ui/stream-page.tsx";
import { type DiagnosisQuery, RederiveDocument } from "./operations.generated.ts";

type Diagnosed = NonNullable<NonNullable<DiagnosisQuery["stream"]>["derivation"]>;

const ARRIVALS = {
  ALL_ARRIVE: "Waits for all its inputs",
  ANY_ARRIVE: "Goes as far as any input",
  UNTIL_NOW: "Goes up to the clock",
};

function factsOf({ script, arrival, schedule, effective, heldUntil, lastRun }: Diagnosed, zone: string): string {
  const facts = [
    script?.page ? `Runs on series, once for each ${script.page}` : ARRIVALS[arrival],
    schedule && `runs each ${schedule}`,
    effective && `effective from ${formatTime(effective, zone)}`,
    heldUntil && `held until ${formatTime(heldUntil, zone)}`,
    lastRun && `its last run gave ${counted(lastRun.rows, "row")} in ${formatCount(Math.ceil(lastRun.durationMs))} ms`,
  ];
  return facts.filter(Boolean).join(" · ");
}

function ScriptSource({ script, streamRef }: { script: NonNullable<Diagnosed["script"]>; streamRef: StreamRef }) {
  const siblings = script.outputs.filter((name) => name !== streamRef.stream);
  return (
    <>
      <pre>{script.source.replace(/^\s*\n/, "").trimEnd()}</pre>
      {siblings.length > 0 && (
        <p className="row">
          It also gives
          {siblings.map((stream) => (
            <Link key={stream} href={address("/why", { ...streamRef, stream })}>
              {stream}
            </Link>
          ))}
        </p>
      )}
    </>
  );
}

interface DerivationProps {
  stream: ShownStream;
  derivation: Diagnosed;
  children: ReactNode;
}

export function Derivation({ stream: { ref, component }, derivation, children }: DerivationProps) {
  const { formula, script, blocker, error } = derivation;
  const rederive = useMutation({ mutationFn: () => call(RederiveDocument, ref), onSuccess: refresh });
  // A failure's blocker repeats the error.
  const isErrorTold = error !== null && blocker?.message.includes(error);
  return (
    <section aria-label="Derivation" className="card">
      <div className="row">
        <h2>{script ? `Script ${script.name} (${script.language})` : "Formula"}</h2>
        <span role="status" className="muted end">
          {rederive.isSuccess && "Queued to derive again."}
        </span>
        <button type="button" onClick={() => rederive.mutate()}>
          Re-derive
        </button>
      </div>
      {rederive.error && <Failure error={rederive.error} />}
      {script ? <ScriptSource script={script} streamRef={ref} /> : <pre>{formula}</pre>}
      <p className="why-note">{factsOf(derivation, component.zone)}</p>
      {blocker && (
        <div className={`callout ${error ? "bad" : "warn"}`}>
          <p>{blocker.message}</p>
          {pathOf(refOf(blocker.stream)) !== pathOf(ref) && (
            <Link href={address("/why", refOf(blocker.stream))}>Open the blocker</Link>
          )}
        </div>
      )}
      {error && !isErrorTold && <p className="callout bad">{error}</p>}
      {children}
    </section>
  );
}
