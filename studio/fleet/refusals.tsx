import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call, refresh, useRead } from "../api/client.ts";
import { Dialog } from "../ui/dialog.tsx";
import { counted, formatTime } from "../ui/format.ts";
import { Failure, Loaded } from "../ui/states.tsx";
import { StatusRefusalsClearDocument, StatusRefusalsDocument } from "./operations.generated.ts";
import { BRISKLY } from "./pace.ts";

function ClearDialog({ onClose }: { onClose(): void }) {
  const clear = useMutation({
    mutationFn: () => call(StatusRefusalsClearDocument, {}).then(refresh),
    onSuccess: onClose,
  });
  return (
    <Dialog title="Clear the refused messages?" onClose={onClose}>
      <p>This removes the record of every refused message, from all devices. No sample is touched.</p>
      {clear.error && <Failure error={clear.error} />}
      <div className="row">
        <button type="button" className="end" onClick={onClose}>
          Cancel
        </button>
        <button type="button" className="danger" disabled={clear.isPending} onClick={() => clear.mutate()}>
          Clear all
        </button>
      </div>
    </Dialog>
  );
}

export function Refusals() {
  const query = useRead(StatusRefusalsDocument, {}, BRISKLY);
  const [isAsking, setAsking] = useState(false);
  return (
    <section className="card">
      <div className="row">
        <h2>Refused device messages</h2>
        {Boolean(query.data?.refusedMessages.length) && (
          <button type="button" className="end" onClick={() => setAsking(true)}>
            Clear…
          </button>
        )}
      </div>
      <Loaded query={query}>
        {({ refusedMessages }) => (
          <>
            {refusedMessages.length === 0 && <p className="muted">No message has been refused.</p>}
            <ul className="status-list">
              {refusedMessages.map(({ source, code, message, count, to }) => (
                <li key={`${code} ${source}`}>
                  <code>{source}</code>
                  <div>
                    <p>{message}</p>
                    <p className="muted">
                      {counted(count, "message")}, last at {formatTime(to, "UTC")} UTC
                    </p>
                  </div>
                </li>
              ))}
            </ul>
          </>
        )}
      </Loaded>
      {isAsking && <ClearDialog onClose={() => setAsking(false)} />}
    </section>
  );
}
