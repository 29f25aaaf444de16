import { useEffect, useState } from "react";

/** The value once it has stayed the same for a while, so that typing and scrolling do not ask the server at every step. */
export function useSettled<Value>(value: Value, initial: Value, delayMs: number): Value {
  const [settled, setSettled] = useState(initial);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return settled;
}
