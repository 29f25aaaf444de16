import { useQuery } from "@tanstack/react-query";
import { call } from "../api/client.ts";
import { CurrentKeyDocument } from "./operations.generated.ts";
import { isSignedIn, switchTo } from "./session.ts";

export function SignOut() {
  const { data } = useQuery({
    queryKey: ["CurrentKey"],
    queryFn: () => call(CurrentKeyDocument, {}),
    enabled: isSignedIn,
    staleTime: "static",
  });
  if (!isSignedIn) return null;
  const key = data?.currentKey;
  return (
    <>
      <span className="muted key-name">{key && `${key.name} (${key.scopes.join(", ").toLowerCase()})`}</span>
      <button type="button" className="sign-out" onClick={() => switchTo(null)}>
        Sign out
      </button>
    </>
  );
}
