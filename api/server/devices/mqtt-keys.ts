// An MQTT client's key is its password, or its user name if it has none.
import type { AedesOptions, AuthErrorCode, Client } from "aedes";
import { Refusal } from "../../errors.ts";
import type { Caller, Gate } from "../../keys/gate.ts";

const BAD_PASSWORD = 4 as AuthErrorCode;
const NOT_AUTHORIZED = 5 as AuthErrorCode;

export function mqttKeys(gate: Gate) {
  const callers = new WeakMap<Client, Caller>();

  async function admit(client: Client, secret: string | undefined): Promise<void> {
    const caller = await gate.admit(secret);
    caller.require("MQTT", "write");
    callers.set(client, caller);
    if (!client.conn.destroyed)
      client.conn.once(
        "close",
        caller.watch(() => client.close()),
      );
  }

  const authenticate: AedesOptions["authenticate"] = (client, username, password, answer) => {
    admit(client, password?.toString() || username).then(
      () => answer(null, true),
      (error: Refusal) =>
        answer(Object.assign(error, { returnCode: error.code === "FORBIDDEN" ? NOT_AUTHORIZED : BAD_PASSWORD }), false),
    );
  };

  /** Asked for each message, since a client's will is published after its key has closed the connection. */
  function refusalOf(client: Client | null): Refusal | null {
    try {
      const caller = client && callers.get(client);
      if (!caller) return new Refusal("UNAUTHENTICATED", "The client has not been let in.");
      caller.require("MQTT", "write");
      return null;
    } catch (error) {
      return error as Refusal;
    }
  }

  return { authenticate, refusalOf };
}
