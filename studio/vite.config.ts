import { defineConfig } from "vite";
import { generateOperations } from "./build/operations.ts";

export default defineConfig({
  plugins: [{ name: "operations", buildStart: generateOperations }],
  logLevel: "warn",
  // The content security policy allows no `data:` addresses.
  build: {
    outDir: "../dist/studio",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 800,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
