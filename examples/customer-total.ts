// The kitchen's meter is silent for a morning, and the gym's joins on the second day.
import { changes, daylight, during, type Example, HOUR, noise, readings } from "./example.ts";

const random = noise(3);
const hours = { from: "2025-05-01", to: "2025-05-04", step: HOUR };
const use = (time: number) => 2 + 5 * daylight(time) + random();

export const example: Example = {
  components: [{ template: "client", id: "hotel" }],
  series: [
    changes("submeter/lobby/clientId", { "2025-05-01": "hotel" }),
    changes("submeter/kitchen/clientId", { "2025-05-01": "hotel" }),
    changes("submeter/gym/clientId", { "2025-05-02": "hotel" }),
    readings("submeter/lobby/kwh", hours, use),
    readings("submeter/kitchen/kwh", hours, (time) =>
      during(time, "2025-05-01T02:00Z", "2025-05-01T11:00Z") ? null : use(time),
    ),
    readings("submeter/gym/kwh", hours, use),
  ],
  show: ["client/hotel/total", "client/hotel/complete", "client/hotel/coverage"],
};
