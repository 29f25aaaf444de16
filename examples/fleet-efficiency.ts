// Two trucks from two suppliers, one of which lowers its benchmark in the third week.
import { changes, DAY, daylight, type Example, HOUR, noise, readings } from "./example.ts";

const random = noise(5);

function truck(id: string, supplier: string, litresPerDay: number) {
  let km = 120_000;
  return [
    changes(`truck/${id}/supplierId`, { "2025-01-01": supplier }),
    readings(`truck/${id}/odometer`, { from: "2025-06-02", to: "2025-06-30T01:00Z", step: HOUR }, (time) => {
      km += 70 * daylight(time) * random();
      return km;
    }),
    readings(
      `truck/${id}/fuel`,
      { from: "2025-06-02T18:00Z", to: "2025-06-30", step: DAY },
      () => litresPerDay + 20 * random(),
    ),
  ];
}

export const example: Example = {
  components: [{ template: "fleet", id: "all" }],
  series: [
    changes("supplier/alder/benchmark", { "2025-01-01": 30, "2025-06-18": 27 }),
    changes("supplier/birch/benchmark", { "2025-01-01": 32 }),
    ...truck("t1", "alder", 115),
    ...truck("t2", "birch", 130),
  ],
  show: ["truck/t1/consumption", "truck/t1/excess", "fleet/all/worst_excess"],
};
