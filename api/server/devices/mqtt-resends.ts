// At QoS 2 a message that is sent again takes effect once. The broker would tell only after the message was stored.
import { hash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { Client, PublishPacket } from "aedes";

/** The part of the broker's session store that holds the QoS 2 packets whose PUBREL has not come yet. */
export interface Sessions {
  incomingGetPacket(client: Client, packet: PublishPacket): Promise<PublishPacket>;
}

const NO_DIGEST = Buffer.alloc(0);

/**
 * What the broker gets of a message, to route and to remember. It must retain nothing, and obey no `$SYS` topic. The digest
 * tells a resend from a new reading of a device that has restarted and uses the same packet id again.
 */
export const spent = ({ topic, payload, qos }: PublishPacket) => ({
  topic: "stored",
  payload:
    qos === 2 ? hash("sha256", Buffer.concat([Buffer.from(`${topic}\0`), Buffer.from(payload)]), "buffer") : NO_DIGEST,
  retain: false,
});

/**
 * The check tells whether a spent packet has been taken before, and answers each client in the order of its messages.
 * `answered` resolves once the messages that are under way have been.
 */
export function createResendCheck(sessions: () => Sessions, answered: () => Promise<unknown>) {
  const lastChecks = new WeakMap<Client, Promise<unknown>>();
  const isKnown = (client: Client, packet: PublishPacket) =>
    sessions()
      .incomingGetPacket(client, packet)
      .then(
        (known) => Buffer.from(known.payload).equals(Buffer.from(packet.payload)),
        () => false,
      );
  return (client: Client | null, packet: PublishPacket): Promise<boolean> | false => {
    // A clean session sends nothing again.
    if (!client || client.clean || (packet.qos !== 2 && !lastChecks.has(client))) return false;
    // The session's last connection may still have the same message under way.
    const before = lastChecks.get(client) ?? answered().then(() => setImmediate());
    const check = before.then(() => packet.qos === 2 && isKnown(client, packet));
    lastChecks.set(client, check);
    return check;
  };
}
