// Why a stream holds what it does: its derivation, its precedents, its rows and its dependents.
import { useIsFetching } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { useRead } from "../api/client.ts";
import { useChanges } from "../api/live.ts";
import { SampleActions } from "../edit/sample-forms.tsx";
import { timeIn } from "../stream/view.ts";
import { usePlace } from "../ui/places.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { type ShownStream, StreamPage } from "../ui/stream-page.tsx";
import { Dependents } from "./dependents.tsx";
import { Derivation } from "./derivation.tsx";
import { Explanation } from "./explanation.tsx";
import { Notices } from "./notices.tsx";
import { DiagnosisDocument } from "./operations.generated.ts";
import { Rows, type Times } from "./rows.tsx";
import { STATUS_EVERY_MS, Tree } from "./tree.tsx";

function useTimes(): Times {
  const [place] = usePlace();
  const timeOf = (name: string) => timeIn(place, name);
  return { from: timeOf("from"), to: timeOf("to"), at: timeOf("at"), page: timeOf("page") };
}

/** Scrolls an element into view once for each `occasion`, when all has loaded and so nothing will push it away. */
function useReveal(occasion: number | boolean | null) {
  const element = useRef<HTMLDivElement>(null);
  const revealed = useRef<typeof occasion>(null);
  const isLoading = useIsFetching({ predicate: ({ state }) => state.data === undefined }) > 0;
  useEffect(() => {
    if (isLoading || occasion === null || occasion === revealed.current) return;
    const frame = requestAnimationFrame(() => {
      revealed.current = occasion;
      element.current?.scrollIntoView({ block: "nearest" });
    });
    return () => cancelAnimationFrame(frame);
  }, [occasion, isLoading]);
  return element;
}

function Why({ stream }: { stream: ShownStream }) {
  const times = useTimes();
  const { at } = times;
  const explanation = useReveal(at);
  const rows = useReveal(at === null && times.page !== null ? true : null);
  const diagnosis = useRead(DiagnosisDocument, { ref: stream.ref }, { everyMs: STATUS_EVERY_MS });
  useChanges(stream.ref);
  return (
    <>
      <Loaded query={diagnosis}>
        {({ stream: root }) =>
          root && (
            <>
              {root.derivation ? (
                <Derivation stream={stream} derivation={root.derivation}>
                  <Notices stream={stream} root={root} />
                </Derivation>
              ) : (
                <Notices stream={stream} root={root} />
              )}
              <Tree tree={{ zone: stream.component.zone, blocker: root.derivation?.blocker ?? null }} stream={root} />
            </>
          )
        }
      </Loaded>
      <div className="why-columns">
        <div ref={rows} className="stack">
          <Rows stream={stream} times={times} />
        </div>
        <div ref={explanation} className="stack">
          {at === null ? (
            <div className="card">
              <Empty>Choose a row to see how it got its value.</Empty>
            </div>
          ) : (
            <Explanation stream={stream} at={at} />
          )}
          <SampleActions stream={stream} at={at} />
        </div>
      </div>
      <Dependents stream={stream} />
    </>
  );
}

export default () => <StreamPage>{(stream) => <Why stream={stream} />}</StreamPage>;
