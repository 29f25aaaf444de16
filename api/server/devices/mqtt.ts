import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { Aedes, type Client, type PublishPacket } from "aedes";
import type { Logger } from "pino";
import type { Engine } from "../../engine/api.ts";
import { cite, isBusy, Refusal } from "../../errors.ts";
import { logFailure } from "../../failures.ts";
import { MAX_MQTT_PACKET_BYTES } from "../../limits.ts";
import { Hold } from "../../memory.ts";
import type { Access } from "../access.ts";
import { authorityOf, LOOPBACK, type RunningServer, untilListening } from "../listen.ts";
import { createIntake, type Intake } from "./mqtt-intake.ts";
import { mqttKeys } from "./mqtt-keys.ts";
import { createResendCheck, type Sessions, spent } from "./mqtt-resends.ts";
import { createSizeCheck } from "./packet-sizes.ts";
import { storeSeries } from "./store.ts";
import { readingsInMessage, sourceOf } from "./topics.ts";

/** The heap that a packet takes in the broker and in the promises that wait for it. */
const PACKET_BYTES = 2_000;

/** Resolves once the readings or their refusal are committed, or with the failure for which the client must send them again. */
async function takeMessage(
  engine: Engine,
  intake: Intake,
  { topic, payload }: Pick<PublishPacket, "topic" | "payload">,
  isResent: Promise<boolean> | false,
): Promise<Error | null> {
  if (isResent && (await isResent)) return null;
  const hold = new Hold();
  let countedBytes = 0;
  try {
    const message = readingsInMessage(topic, typeof payload === "string" ? Buffer.from(payload) : payload, hold);
    countedBytes = hold.bytes;
    intake.count(countedBytes);
    await storeSeries(engine, () => sourceOf(topic), await engine.seriesOfReadings(message));
    return null;
  } catch (error) {
    if (!(error instanceof Refusal)) return error as Error;
    return await engine.recordRefusal(sourceOf(topic), error).then(
      () => (isBusy(error) ? error : null),
      (failure) => failure,
    );
  } finally {
    hold.release();
    intake.count(-countedBytes);
  }
}

export async function listenForMqtt(
  engine: Engine,
  { gate, reach }: Access,
  log: Logger,
  port: number,
): Promise<RunningServer> {
  const { authenticate, refusalOf } = mqttKeys(gate);
  const lastOfClient = new WeakMap<Client, Promise<Error | null>>();
  const underWay = new Set<Promise<unknown>>();
  const intake = createIntake();
  let isStopping = false;
  const isResent = createResendCheck(
    () => (broker as Aedes & { persistence: Sessions }).persistence,
    () => Promise.all(underWay),
  );

  const broker: Aedes = await Aedes.createBroker({
    // A client cannot be told a lower limit, and what waits for its PUBREL is only a spent packet.
    maxInflightInbound: 0,
    authenticate,
    authorizeSubscribe: (_, __, answer) => answer(null, null),
    // The only hook before PUBACK and PUBREC. An error closes the connection, so the client sends the message again.
    authorizePublish(client, packet, acknowledge) {
      if (isStopping) return;
      const refusal = refusalOf(client);
      if (refusal) return acknowledge(refusal);
      const message = { topic: packet.topic, payload: packet.payload };
      Object.assign(packet, spent(packet));
      // Messages are stored side by side to share commits, but acknowledged in order, and none after a failure.
      const taken = takeMessage(engine, intake, message, isResent(client, packet));
      // A message also takes memory while it waits to be read, to have its refusal stored, or to be acknowledged.
      const waitingBytes = PACKET_BYTES + message.payload.length;
      intake.count(waitingBytes);
      const before = client && lastOfClient.get(client);
      const answered: Promise<Error | null> = taken.then(async (failure) => {
        const first = (await before) ?? failure;
        if (isBusy(failure)) log.info({ err: failure }, "An MQTT message must wait");
        else if (failure) logFailure(log, failure, "An MQTT message could not be stored");
        underWay.delete(answered);
        intake.count(-waitingBytes);
        acknowledge(first);
        return first;
      });
      if (client) lastOfClient.set(client, answered);
      underWay.add(answered);
    },
  });
  const closeBroker = () => new Promise<void>((resolve) => broker.close(resolve));

  function closeOnOversizedPacket(socket: Socket, client: Client): void {
    const fits = createSizeCheck();
    socket.on("data", (bytes: Buffer) => {
      if (socket.destroyed || fits(bytes)) return;
      socket.destroy();
      // Or anyone could make the database work, and push out the notices of real devices.
      if (refusalOf(client)) return;
      const message = `A packet has more bytes than ${cite({ MAX_MQTT_PACKET_BYTES })}. Send it in parts.`;
      const recorded = engine
        .recordRefusal(`MQTT client ${client.id}`, new Refusal("LIMIT_EXCEEDED", message))
        .catch((error) => logFailure(log, error, "A refusal could not be recorded"))
        .finally(() => underWay.delete(recorded));
      underWay.add(recorded);
    });
  }

  const connections = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    connections.add(socket.on("close", () => connections.delete(socket)));
    intake.regulate(socket);
    closeOnOversizedPacket(socket, broker.handle(socket));
  }).listen(port, reach.host ?? LOOPBACK);
  await untilListening(server, port, "--mqtt-port").catch(async (error) => {
    await closeBroker();
    throw error;
  });

  return {
    url: `mqtt://${authorityOf(server)}`,
    async close() {
      isStopping = true;
      const closed = once(server.close(), "close");
      await Promise.all(underWay);
      await closeBroker();
      for (const socket of connections) socket.destroy();
      await closed;
    },
  };
}
