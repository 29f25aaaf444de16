// Starting a thread, and calling functions on another.
import { createRequire } from "node:module";
import { MessagePort, type TransferListItem, Worker } from "node:worker_threads";
import { Outage } from "./outage.ts";

/** `entry` is one of the package's imports, so that the built file runs whatever has loaded this one. */
export function startThread(entry: string): Worker {
  // A thread inherits Node's options, and that of a program given as text would make it refuse its file.
  const isProgramText = process.execArgv.some((option) => option.startsWith("--input-type"));
  return new Worker(createRequire(import.meta.url).resolve(entry), isProgramText ? { execArgv: [] } : {});
}

type Functions<Side> = { [Name in keyof Side]: (...parameters: never[]) => unknown };

/** A thread would get an error without its class and its code. */
interface Thrown {
  error: Error;
  code?: unknown;
  outage?: Outage["kind"];
}

type Message = { name: string; parameters: unknown[]; id?: number } | { id: number; result?: unknown; thrown?: Thrown };

export interface Channel<Other extends Functions<Other>> {
  ask<Name extends keyof Other & string>(
    name: Name,
    ...parameters: Parameters<Other[Name]>
  ): Promise<Awaited<ReturnType<Other[Name]>>>;
  /** For a function that never throws, and whose end nobody waits for. */
  tell<Name extends keyof Other & string>(name: Name, ...parameters: Parameters<Other[Name]>): void;
}

function thrownOf(error: unknown): Thrown {
  if (error instanceof Outage) return { error: new Error(String(error.cause)), outage: error.kind };
  const { message = String(error), stack, code } = error as NodeJS.ErrnoException;
  return { error: Object.assign(new Error(message), { stack }), code };
}

const errorOf = ({ error, code, outage }: Thrown): Error =>
  outage ? new Outage(outage, error) : Object.assign(error, code === undefined ? {} : { code });

/** Bytes are copied once and then moved, since a view would take its whole buffer along. Ports can only be moved. */
function movable(value: unknown, moved: TransferListItem[]): unknown {
  const sent = value instanceof Uint8Array ? new Uint8Array(value) : value;
  if (sent instanceof Uint8Array) moved.push(sent.buffer as ArrayBuffer);
  if (sent instanceof MessagePort) moved.push(sent);
  return sent;
}

/** Offers `own` to the other end. Calls arrive in the order in which they are made, and fail once that end has gone. */
export function openChannel<Other extends Functions<Other>>(end: MessagePort | Worker, own: object): Channel<Other> {
  const asked = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  let lastId = 0;
  let gone: Error | undefined;

  function call(name: string, parameters: unknown[], id?: number): void {
    const moved: TransferListItem[] = [];
    end.postMessage({ name, parameters: parameters.map((each) => movable(each, moved)), id }, moved);
  }

  async function answer(id: number, work: () => unknown): Promise<void> {
    const moved: TransferListItem[] = [];
    try {
      end.postMessage({ id, result: movable(await work(), moved) }, moved);
    } catch (error) {
      end.postMessage({ id, thrown: thrownOf(error) });
    }
  }

  end.on("message", (message: Message) => {
    if ("name" in message) {
      const work = () => Reflect.get(own, message.name)(...message.parameters);
      if (message.id === undefined) work();
      else answer(message.id, work);
      return;
    }
    const caller = asked.get(message.id);
    asked.delete(message.id);
    if (message.thrown) caller?.reject(errorOf(message.thrown));
    else caller?.resolve(message.result as never);
  });
  end.once(end instanceof Worker ? "exit" : "close", () => {
    gone = new Error("the thread has ended");
    for (const { reject } of asked.values()) reject(gone);
  });

  return {
    ask: (name, ...parameters) =>
      new Promise((resolve, reject) => {
        if (gone) throw gone;
        asked.set(++lastId, { resolve, reject });
        call(name, parameters, lastId);
      }),
    tell: (name, ...parameters) => call(name, parameters),
  };
}

/** Bytes arrive from another thread without Buffer's methods. */
export const asBuffer = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);
