// Lends connections. The pool of postgres.js cannot set a session up, try a second route, or leave a read-only host.
import type { Connection } from "./connections.ts";
import { Outage } from "./outage.ts";

/** A session's caches only grow, so it is replaced now and then. */
const LIFETIME_MS = 45 * 60_000;

export interface Pool {
  /** `work` has the connection to itself. If none can be opened, the error is an outage with the reason as its cause. */
  use<T>(work: (connection: Connection) => PromiseLike<T>): Promise<T>;
  /** Closes every connection, each as soon as it is idle. New ones open as they are needed. */
  renew(): void;
  /** Waits for the work that is under way. */
  close(): Promise<void>;
}

interface Member {
  connection: Connection;
  retiresAt: number;
}

/** `size` may shrink, as long as no more than that are open. */
export function createPool(size: () => number, open: (onClose: () => void) => Promise<Connection>): Pool {
  const members = new Set<Member>();
  const waiting: { resolve(member: Member): void; reject(error: unknown): void }[] = [];
  let idle: Member[] = [];
  let opening = 0;
  let isClosed = false;
  let onEmpty = () => {};

  function offer(member: Member): void {
    if (performance.now() >= member.retiresAt || (isClosed && waiting.length === 0)) member.connection.client.end();
    else if (waiting.length > 0) waiting.shift()?.resolve(member);
    else idle.push(member);
  }

  function remove(member: Member): void {
    member.retiresAt = -Infinity;
    members.delete(member);
    idle = idle.filter((other) => other !== member);
    grow();
  }

  async function add(): Promise<void> {
    opening++;
    try {
      const member: Member = {
        connection: await open(() => remove(member)),
        retiresAt: performance.now() + LIFETIME_MS,
      };
      members.add(member);
      offer(member);
    } catch (error) {
      // While some are open, as at a role's connection limit, those who wait get them in turn.
      if (members.size === 0) for (const { reject } of waiting.splice(0)) reject(new Outage("lost", error));
    }
    opening--;
    if (opening + members.size === 0) onEmpty();
  }

  function grow(): void {
    while (opening < waiting.length && opening + members.size < size()) add();
    if (opening + members.size === 0) onEmpty();
  }

  function take(): Promise<Member> {
    if (isClosed) throw new Error("The database has been closed.");
    return new Promise((resolve, reject) => {
      waiting.push({ resolve, reject });
      grow();
    });
  }

  function renew(): void {
    for (const member of members) member.retiresAt = -Infinity;
    for (const member of idle.splice(0)) offer(member);
  }

  let closing: Promise<void> | undefined;
  return {
    async use(work) {
      const member = idle.pop() ?? (await take());
      try {
        return await work(member.connection);
      } finally {
        offer(member);
      }
    },
    renew,
    close() {
      closing ??= new Promise((resolve) => {
        [isClosed, onEmpty] = [true, resolve];
        renew();
        grow();
      });
      return closing;
    },
  };
}
