// Households in London and New York, whose clocks change on different days. Both registers wrap and have an outage.
// After three periods, both households move out.
import { changes, daylight, during, type Example, MINUTE, noise, readings } from "./example.ts";

const random = noise(7);

function household(id: string, from: string, until: string) {
  const to = new Date(Date.parse(until) + MINUTE).toISOString();
  let total = 99_500;
  return [
    changes(`household/${id}/tariffId`, { "2025-01-01": "flex" }),
    changes(`service_meter/${id}/householdId`, { [from]: id, [until]: null }),
    readings(`service_meter/${id}/register`, { from, to, step: 30 * MINUTE }, (time) => {
      total += 0.1 + 1.5 * daylight(time) * random() ** 3;
      return during(time, "2025-03-22T08:00Z", "2025-03-23T10:00Z") ? null : total % 100_000;
    }),
  ];
}

export const example: Example = {
  components: [
    { template: "household", id: "london" },
    { template: "household", id: "new_york", zone: "America/New_York" },
  ],
  series: [
    changes("tariff/flex/peak_price", { "2025-01-01": 0.38, "2025-04-01": 0.41 }),
    changes("tariff/flex/off_peak_price", { "2025-01-01": 0.19 }),
    changes("tariff/flex/standing_price", { "2025-01-01": 0.52 }),
    changes("tariff/flex/demand_price", { "2025-01-01": 2.1 }),
    ...household("london", "2025-02-15T00:00Z", "2025-05-15T00:00+01:00"),
    ...household("new_york", "2025-02-15T00:00-05:00", "2025-05-15T00:00-04:00"),
  ],
  show: ["london", "new_york"].flatMap((id) =>
    ["bill", "peak_kwh", "peak_demand", "coverage"].map((stream) => `household/${id}/${stream}`),
  ),
};
