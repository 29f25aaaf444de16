// The shop changes hands in mid-January, and the baker's rate rises in February.
import { changes, daylight, type Example, HOUR, noise, readings } from "./example.ts";

const random = noise(1);
const hours = { from: "2025-01-01", to: "2025-03-01", step: HOUR };

export const example: Example = {
  series: [
    changes("account/baker/rate", { "2025-01-01": 0.24, "2025-02-10": 0.27 }),
    changes("account/florist/rate", { "2025-01-01": 0.31 }),
    changes("supply/bakery/accountId", { "2025-01-01": "baker" }),
    changes("supply/shop/accountId", { "2025-01-01": "florist", "2025-01-15T12:00Z": "baker" }),
    readings("supply/bakery/kwh", hours, (time) => 4 + 9 * daylight(time) + random()),
    readings("supply/shop/kwh", hours, (time) => 1 + 2 * daylight(time) + random()),
  ],
  show: ["account/baker/bill", "account/florist/bill"],
};
