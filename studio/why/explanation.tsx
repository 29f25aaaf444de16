import type { ShownStream } from "../ui/stream-page.tsx";

export const Explanation = (_: { stream: ShownStream; at: number }) => null;
