// The key that the studio sends. It lasts as long as the tab, and is never part of an address.
import { useSyncExternalStore } from "react";

const ITEM = "headrace-key";

export const headersWith = (key: string | null): Record<string, string> =>
  key === null ? {} : { authorization: `Bearer ${key}` };

const key = sessionStorage.getItem(ITEM);

export const isSignedIn = key !== null;
export const credentials = headersWith(key);

/** Loading the page again drops all that was read with the key before. */
export function switchTo(next: string | null): void {
  if (next === null) sessionStorage.removeItem(ITEM);
  else sessionStorage.setItem(ITEM, next);
  location.reload();
}

/** Set once the server wants another key. `reason` is what was wrong with ours, if we had one. */
let demand: { reason: string | null } | null = null;
const listeners = new Set<() => void>();

export function askForKey(reason: string): void {
  sessionStorage.removeItem(ITEM);
  demand ??= { reason: key === null ? null : reason };
  for (const listener of listeners) listener();
}

export const keyDemand = () => demand;

function watchDemand(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const useKeyDemand = () => useSyncExternalStore(watchDemand, keyDemand);
