// Stops reading from MQTT clients while their messages fill their share of the heap. At QoS 0, a refusal would lose them.
import type { Socket } from "node:net";
import { MAX_MQTT_HEAP_PERCENT } from "../../limits.ts";
import { shareOfHeap } from "../../memory.ts";

export interface Intake {
  /** Call it before the broker gets the connection. */
  regulate(socket: Socket): void;
  /** Counts the heap that a message has taken or, with less than 0, given back. */
  count(bytes: number): void;
}

export function createIntake(): Intake {
  const limit = shareOfHeap(MAX_MQTT_HEAP_PERCENT);
  const waiting = new Set<Socket>();
  let heldBytes = 0;

  /** In the order in which they were stopped. Each reads at once, which may fill the share again. */
  function resume(): void {
    for (const socket of waiting) {
      if (heldBytes > limit) return;
      waiting.delete(socket);
      socket.emit("readable");
    }
  }

  return {
    regulate(socket) {
      // The broker pulls its bytes, so `pause` has no effect on it. The socket itself reads 0 bytes to fill its buffer.
      const read = socket.read.bind(socket);
      socket.read = (size) => {
        if (size === 0 || heldBytes <= limit) return read(size);
        waiting.add(socket);
        return null;
      };
    },
    count(bytes) {
      const wasFull = heldBytes > limit;
      heldBytes += bytes;
      if (wasFull && heldBytes <= limit) setImmediate(resume);
    },
  };
}
