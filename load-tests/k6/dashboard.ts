// Customers open their dashboards at a steady rate.
import { atRate, optionsOf } from "./support/plan.ts";

export { readDashboard } from "./support/dashboards.ts";
export { handleSummary } from "./support/plan.ts";

export const options = optionsOf(
  { customers: atRate("readDashboard", 20) },
  { dashboardMs: ["p(99)<500"], dropped_iterations: ["count==0"] },
);
