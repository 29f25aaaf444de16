// A billing model, and the notices that it must have, worked out sample by sample. It shares no code with the product.
import { HOUR } from "../support/engine.ts";

const HOURLY = "DOUBLE INTERVAL BASE_CYCLE 'hour'";

export const DEFINITIONS = `
CREATE TABLE region (tax DOUBLE, net ${HOURLY} DERIVED DEPENDS ON (k VIA customer(regionId).meter(customerId).gas FAN SUM));
CREATE TABLE customer (rate DOUBLE, price ${HOURLY}, regionId STRING REFERENCES region,
  used DOUBLE DERIVED DEPENDS ON (k VIA meter(customerId).kwh FAN SUM),
  bill DOUBLE DERIVED AS 'u * r' DEPENDS ON (u VIA meter(customerId).kwh FAN SUM, r FROM rate FILL_FORWARD),
  dear DOUBLE DERIVED AS 'u * p' DEPENDS ON (u VIA meter(customerId).kwh FAN SUM, p FROM price),
  costs DOUBLE DERIVED DEPENDS ON (c VIA meter(customerId).spot FAN SUM NO_FILL_FORWARD),
  spread ${HOURLY} DERIVED DEPENDS ON (x VIA meter(customerId).reg FUNCTION DELTA FAN SUM SPREAD),
  stepped ${HOURLY} DERIVED DEPENDS ON (x VIA meter(customerId).count FUNCTION DELTA FAN SUM),
  level ${HOURLY} DERIVED DEPENDS ON (x VIA meter(customerId).kw FAN SUM FILL_FORWARD),
  only DOUBLE DERIVED AS 'x * r' DEPENDS ON (x VIA meter(payerId).kw, r FROM rate),
  demand ${HOURLY} DERIVED AS 'l * r' DEPENDS ON (l VIA meter(customerId).kw FAN MAX, r FROM rate FILL_FORWARD),
  twice DOUBLE DERIVED AS 'o * 2' DEPENDS ON (o FROM only),
  taxes ${HOURLY} DERIVED DEPENDS ON (t VIA meter(payerId).customerId.customer.regionId.region.tax FAN MAX));
CREATE TABLE meter (kwh ${HOURLY} ROLLUP SUM, gas ${HOURLY} ROLLUP SUM, kw DOUBLE, reg DOUBLE, count DOUBLE,
  customerId STRING REFERENCES customer, payerId STRING REFERENCES customer OPTIONAL,
  cost DOUBLE DERIVED AS 'k * r' DEPENDS ON (k FROM kwh, r VIA customerId.customer.rate),
  taxed DOUBLE DERIVED AS 'k * t' DEPENDS ON (k FROM kwh, t VIA customerId.customer.regionId.region.tax),
  spot DOUBLE DERIVED AS 'k * p' ANY_ARRIVE DEPENDS ON (k FROM kwh, p VIA customerId.customer.price NO_FILL_FORWARD),
  both DOUBLE DERIVED AS 'runningSum(k * p) + r' DEPENDS ON (k FROM kwh, r VIA customerId.customer.rate,
    p VIA payerId.customer.price NO_FILL_FORWARD, before VIA customerId.customer.price OFFSET -1 NO_FILL_FORWARD),
  copy ${HOURLY} DERIVED DEPENDS ON (p VIA customerId.customer.price NO_FILL_FORWARD),
  fixed DOUBLE DERIVED AS 'w * t' DEPENDS ON (w FROM kw, t FROM region['r0'].tax FILL_FORWARD),
  keyed DOUBLE DERIVED AS 'k * lookup("map", w)' DEPENDS ON (k FROM gas, w FROM kw FILL_FORWARD))`;

/** By `template/component`, each stream's samples. */
export type Data = Map<string, Record<string, Map<number, unknown>>>;

const samplesOf = (data: Data, component: string, stream: string) =>
  [...(data.get(component)?.[stream] ?? [])].sort(([a], [b]) => a - b);

const valueAt = (data: Data, component: string, stream: string, time: number) =>
  samplesOf(data, component, stream).findLast(([since]) => since <= time)?.[1];

/** The component that some links lead to at a time, or why they lead nowhere. */
function follow(data: Data, meter: string, templates: string[], time: number) {
  let component = meter;
  for (const template of templates) {
    const target = valueAt(data, component, `${template}Id`, time);
    if (target == null) return { cause: "noLink" };
    component = `${template}/${target}`;
    if (!data.has(component)) return { cause: "unknownTarget" };
  }
  return { component };
}

function causeOfRow(data: Data, meter: string, templates: string[], input: string, start: number) {
  const { cause, component } = follow(data, meter, templates, start + HOUR - 1);
  if (!component) return cause;
  const samples = samplesOf(data, component, input).filter(([time]) => time < start + HOUR);
  if (samples.length === 0) return "noValueYet";
  const changes = samples.some(([time, value], i) => i > 0 && time > start && value !== samples[i - 1][1]);
  // Links move only on the hour and at half past.
  const former = follow(data, meter, templates, start).component;
  const before = former && valueAt(data, former, input, start + HOUR / 2 - 1);
  const moves = input !== "price" && before !== undefined && before !== samples.at(-1)[1];
  return changes || moves ? "changeInWindow" : undefined;
}

const LEFT_OUT = { noLink: "leftOutNoLink", unknownTarget: "leftOutUnknownTarget" };

const causeOfSample = (data: Data, meter: string, templates: string[], start: number) =>
  LEFT_OUT[follow(data, meter, templates, start + HOUR - 1).cause];

/** The streams whose notices the model knows: their readings, and the cause for each reading. */
const RULES: Record<string, [string, (data: Data, meter: string, time: number) => string | undefined]> = {
  kwh: ["kwh", (data, meter, time) => causeOfSample(data, meter, ["customer"], time)],
  gas: ["gas", (data, meter, time) => causeOfSample(data, meter, ["customer", "region"], time)],
  cost: ["kwh", (data, meter, time) => causeOfRow(data, meter, ["customer"], "rate", time)],
  taxed: ["kwh", (data, meter, time) => causeOfRow(data, meter, ["customer", "region"], "tax", time)],
  spot: ["kwh", (data, meter, time) => causeOfRow(data, meter, ["customer"], "price", time)],
};

export const isModelled = (line: string): boolean =>
  line.startsWith("meter/") && line.split(/[/ ]/)[2] in RULES && !line.includes(" stray ");

/** As "stream cause count from to". */
export function expectedNotices(data: Data): string[] {
  const meters = [...data.keys()].filter((component) => component.startsWith("meter/"));
  return meters.flatMap((meter) =>
    Object.entries(RULES).flatMap(([stream, [readings, causeAt]]) => {
      const times = samplesOf(data, meter, readings).map(([time]) => time);
      const causes = times.map((time) => causeAt(data, meter, time));
      return [...new Set(causes.filter(Boolean))].map((cause) => {
        const at = times.filter((_, i) => causes[i] === cause);
        return `${meter}/${stream} ${cause} ${at.length} ${at[0]} ${at.at(-1) + HOUR}`;
      });
    }),
  );
}
