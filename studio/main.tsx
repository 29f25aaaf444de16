import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queries } from "./api/client.ts";
import { Shell } from "./shell.tsx";

createRoot(document.getElementById("studio") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Shell />
  </QueryClientProvider>,
);
