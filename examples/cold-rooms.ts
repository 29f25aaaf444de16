// The north tightens its limit on the second day, and on the third the depot is reassigned to the south.
import { changes, daylight, type Example, MINUTE, noise, readings } from "./example.ts";

const random = noise(2);
const samples = { from: "2025-07-01", to: "2025-07-04", step: 10 * MINUTE };

export const example: Example = {
  series: [
    changes("region/north/limit", { "2025-01-01": 5, "2025-07-02": 4 }),
    changes("region/south/limit", { "2025-01-01": 5.5 }),
    changes("facility/depot/regionId", { "2025-01-01": "north", "2025-07-03": "south" }),
    changes("cold_room/dairy/facilityId", { "2025-01-01": "depot" }),
    readings("cold_room/dairy/temperature", samples, (time) => 2 + 3 * daylight(time) + random()),
  ],
  show: ["cold_room/dairy/warm_time"],
};
