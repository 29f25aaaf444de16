import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { callWith } from "../api/client.ts";
import { Failure } from "../ui/states.tsx";
import { CurrentKeyDocument } from "./operations.generated.ts";
import { headersWith, switchTo } from "./session.ts";
import "./session.css";

async function signIn(key: string): Promise<void> {
  if (!/^\w+$/.test(key)) throw new Error("That is not a key. A key is hrk_ and then only letters and digits.");
  const { currentKey } = await callWith(headersWith(key), CurrentKeyDocument, {});
  if (currentKey?.scopes.every((scope) => scope === "WRITE")) {
    throw new Error(`The studio needs a key with the scope read. The key "${currentKey.name}" has only write.`);
  }
  switchTo(key);
}

export function SignIn({ reason }: { reason: string | null }) {
  const [key, setKey] = useState("");
  const attempt = useMutation({ mutationFn: signIn });
  const error = attempt.isIdle && reason !== null ? new Error(reason) : attempt.error;
  return (
    <main>
      <form
        className="card sign-in"
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate(key.trim());
        }}
      >
        <h1>Sign in to Headrace</h1>
        <p className="muted">
          This server needs a key. An admin makes one with <code>headrace keys create</code>. It is kept until this tab
          closes.
        </p>
        <label>
          Key
          {/* Without a name, no form can put it into an address. */}
          <input
            type="password"
            autoComplete="current-password"
            required
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
        </label>
        {error && <Failure error={error} />}
        <button type="submit" className="primary" disabled={attempt.isPending}>
          Sign in
        </button>
      </form>
    </main>
  );
}
