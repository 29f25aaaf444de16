// One WebSocket, on which each view listens for the streams that it shows.
import { print } from "graphql";
import { CloseCode, createClient } from "graphql-ws";
import { useEffect, useEffectEvent, useSyncExternalStore } from "react";
import { askForKey, credentials, keyDemand } from "../session/session.ts";
import { ENDPOINT, queries, refresh } from "./client.ts";
import {
  DerivationChangesDocument,
  type DerivationChangesSubscription,
  SampleChangesDocument,
} from "./operations.generated.ts";

const RETRY_MS = 1000;
/** Under a steady flow of events, the screen is read again this often. */
const REFRESH_MS = 300;

const socket = createClient({
  url: ENDPOINT.replace(/^http/, "ws"),
  connectionParams: credentials,
  lazy: false,
  retryAttempts: Infinity,
  shouldRetry: () => true,
  // Signing in loads the page again, so a socket that was refused waits for good.
  retryWait: () => new Promise((resolve) => setTimeout(() => keyDemand() ?? resolve(), RETRY_MS)),
});

let isRefreshing = false;
let isOutdated = false;

/** A read that is under way is left to finish, so that a slow one is not begun again for ever. */
async function refreshSoon(): Promise<void> {
  isOutdated = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isOutdated) {
    isOutdated = queries.isFetching() > 0;
    await queries.invalidateQueries(undefined, { cancelRefetch: false });
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  }
  isRefreshing = false;
}

// The socket may open before anything is drawn, so its state is kept outside React.
let isLive = false;
socket.on("connected", (_socket, _payload, wasRetry) => {
  isLive = true;
  if (wasRetry) refresh();
});
socket.on("closed", (event) => {
  isLive = false;
  if (event instanceof CloseEvent && event.code === CloseCode.Forbidden) askForKey(event.reason);
});

function watchSocket(onChange: () => void): () => void {
  const listeners = [socket.on("connected", onChange), socket.on("closed", onChange)];
  return () => {
    for (const remove of listeners) remove();
  };
}

/** Whether the socket is open. What changed while it was not is read again. */
export const useLiveUpdates = (): boolean => useSyncExternalStore(watchSocket, () => isLive);

export type Change = DerivationChangesSubscription["change"];

/** Refreshes the screen whenever a matching stream changes. A name that is left out matches all. */
export function useChanges(
  { template, component, stream }: { template?: string; component?: string; stream?: string },
  onChange?: (change: Change) => void,
): void {
  const tell = useEffectEvent((change: Change) => onChange?.(change));
  useEffect(() => {
    let isWanted = true;
    const stops = new Map<string, () => void>();
    function listen(query: string): void {
      // A subscription ends when the server asks for a refetch.
      const listenAgain = () => setTimeout(() => isWanted && listen(query), RETRY_MS);
      const next = ({ data }: { data?: DerivationChangesSubscription | null }) => {
        if (data) tell(data.change);
        refreshSoon();
      };
      const variables = { template, component, stream };
      stops.set(
        query,
        socket.subscribe<DerivationChangesSubscription>(
          { query, variables },
          { next, error: listenAgain, complete: listenAgain },
        ),
      );
      // The answer to a later message shows that it is live, and what was read before that may have missed a change.
      socket.subscribe({ query: "{ __typename }" }, { next() {}, error() {}, complete: refreshSoon });
    }
    for (const document of [DerivationChangesDocument, SampleChangesDocument]) listen(print(document));
    return () => {
      isWanted = false;
      for (const stop of stops.values()) stop();
    };
  }, [template, component, stream]);
}
