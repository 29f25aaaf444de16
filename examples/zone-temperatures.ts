// Three sensors that skip readings at random. The one at the window dies on the second morning.
import { changes, daylight, type Example, MINUTE, noise, readings } from "./example.ts";

const random = noise(6);

const sensor = (id: string, zone: string, base: number, to: string) => [
  changes(`sensor/${id}/zoneId`, { "2025-09-01": zone }),
  readings(`sensor/${id}/temperature`, { from: "2025-09-01", to, step: 4 * MINUTE }, (time) =>
    random() < 0.3 ? null : base + 3 * daylight(time) + random(),
  ),
];

export const example: Example = {
  components: [
    { template: "building", id: "hq" },
    { template: "zone", id: "office" },
    { template: "zone", id: "plant" },
    { template: "sensor", id: "desk", folder: "/upstairs/office" },
    { template: "sensor", id: "window", folder: "/upstairs/office" },
    { template: "sensor", id: "boiler", folder: "/basement" },
  ],
  series: [
    ...sensor("desk", "office", 19, "2025-09-04"),
    ...sensor("window", "office", 22, "2025-09-02T09:20Z"),
    ...sensor("boiler", "plant", 31, "2025-09-04"),
  ],
  show: ["zone/office/mean", "building/hq/warmest_upstairs"],
};
