-- A truck's fuel per 100 km, from its odometer, against what its supplier promises.
CREATE TABLE supplier (benchmark DOUBLE POINT UNIT 'l/100 km');

CREATE TABLE truck (
  odometer    DOUBLE COUNTER ROLLUP DELTA UNIT 'km',
  fuel        DOUBLE ROLLUP SUM UNIT 'l',
  supplierId  STRING REFERENCES supplier,
  -- This waits for the odometer, so fuel that is bought while that is silent does not count against too short a distance.
  used        DOUBLE ROLLUP SUM UNIT 'l' DERIVED AS 'litres' ALLOW_NULLS DEPENDS ON (litres FROM fuel, km FROM odometer),
  consumption DOUBLE INTERVAL BASE_CYCLE 'week' UNIT 'l/100 km' DERIVED AS 'if(km > 0, 100 * litres / km, null)'
              DEPENDS ON (litres FROM used, km FROM odometer),
  excess      DOUBLE UNIT '%' DERIVED AS '100 * (used / benchmark - 1)'
              DEPENDS ON (used FROM consumption, benchmark VIA supplierId.supplier.benchmark)
);

CREATE TABLE fleet (worst_excess DOUBLE UNIT '%' DERIVED DEPENDS ON (excess FROM truck[*].excess FAN MAX));
