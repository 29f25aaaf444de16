// Two random walks, with no close at weekends. In February the fund swaps some steel for wind.
import { changes, DAY, type Example, noise, readings } from "./example.ts";

const random = noise(4);

function closes(instrument: string, first: number) {
  let price = first;
  return readings(`instrument/${instrument}/close`, { from: "2025-01-06", to: "2025-04-01", step: DAY }, (time) => {
    if ([0, 6].includes(new Date(time).getUTCDay())) return null;
    price *= 0.98 + 0.04 * random();
    return price;
  });
}

export const example: Example = {
  components: [{ template: "portfolio", id: "growth" }],
  series: [
    closes("steel", 40),
    closes("wind", 80),
    changes("position/p1/instrumentId", { "2025-01-06": "steel" }),
    changes("position/p2/instrumentId", { "2025-01-06": "wind" }),
    changes("position/p1/portfolioId", { "2025-01-06": "growth" }),
    changes("position/p2/portfolioId", { "2025-01-06": "growth" }),
    changes("position/p1/quantity", { "2025-01-06": 1000, "2025-02-12T14:30Z": 600 }),
    changes("position/p2/quantity", { "2025-01-06": 300, "2025-02-12T14:30Z": 500 }),
  ],
  show: ["portfolio/growth/value", "portfolio/growth/volatility", "portfolio/growth/drawdown"],
};
