-- A time-of-use bill from register readings. The filter and the cycle name no zone, so each household's own applies.
CREATE TIME FILTER 'peak' DAYS (MON, TUE, WED, THU, FRI) HOURS '16:00' TO '19:00' EXCEPT DATES ('2025-04-18');
CREATE CYCLE 'billing' EVERY 1 MONTH ANCHOR '2025-01-15T00:00';

CREATE TABLE tariff (
  peak_price     DOUBLE UNIT 'per kWh',
  off_peak_price DOUBLE UNIT 'per kWh',
  standing_price DOUBLE UNIT 'per day',
  demand_price   DOUBLE UNIT 'per kW'
);

CREATE TABLE service_meter (
  register    DOUBLE COUNTER WRAPS 100000 ROLLUP DELTA UNIT 'kWh',
  householdId STRING REFERENCES household
) WITH (TIMEZONE_ID = 'Europe/London');

-- A household is supplied while a meter is linked to it. All charges accrue by the half hour, so a move or a new price
-- in mid-period counts from that time.
CREATE TABLE household (
  tariffId    STRING REFERENCES tariff,
  -- A register's step is spread over the time between its two readings, however long that is.
  kwh         DOUBLE INTERVAL BASE_CYCLE '30min' ROLLUP SUM UNIT 'kWh'
              DERIVED DEPENDS ON (steps VIA service_meter(householdId).register FAN SUM),
  kw          DOUBLE UNIT 'kW' DERIVED AS 'kwh * 2' DEPENDS ON (kwh FROM kwh),
  -- TWA: a price that changes inside a half hour counts for its part of it.
  cost        DOUBLE ROLLUP SUM DERIVED AS 'kwh * if(inFilter("peak"), peak, off_peak)'
              DEPENDS ON (kwh      FROM kwh,
                          peak     VIA tariffId.tariff.peak_price FUNCTION TWA,
                          off_peak VIA tariffId.tariff.off_peak_price FUNCTION TWA),
  -- The dearest half hour of a period is its demand charge.
  demand_cost DOUBLE ROLLUP MAX DERIVED AS 'kw * price'
              DEPENDS ON (kw FROM kw, price VIA tariffId.tariff.demand_price FUNCTION TWA),
  -- UNTIL NOW: a household is supplied whether or not its meters report.
  meters      INTEGER INTERVAL BASE_CYCLE '30min' ROLLUP SUM UNTIL NOW DERIVED AS 'if(n > 0, n, null)'
              DEPENDS ON (n VIA service_meter(householdId).householdId FAN CARDINALITYCOUNT),
  -- NO_SPREAD: a step counts only in the half hour of the reading that ends it.
  meters_read INTEGER INTERVAL BASE_CYCLE '30min' ROLLUP SUM DERIVED
              DEPENDS ON (n VIA service_meter(householdId).register NO_SPREAD FAN NONNULLCARDINALITYCOUNT),
  -- A day has 48 half hours, but 46 or 50 when the clocks change.
  standing    DOUBLE INTERVAL BASE_CYCLE '30min' ROLLUP SUM DERIVED AS 'price / slots'
              DEPENDS ON (supplied FROM meters,
                          slots    FROM meters CYCLE 'day' FUNCTION INTVLCOUNT,
                          price    VIA tariffId.tariff.standing_price FUNCTION LAST),

  peak_kwh    DOUBLE INTERVAL BASE_CYCLE 'billing' UNIT 'kWh' DERIVED DEPENDS ON (kwh FROM kwh TIME_FILTER 'peak'),
  peak_demand DOUBLE INTERVAL BASE_CYCLE 'billing' UNIT 'kW' DERIVED DEPENDS ON (kw FROM kw FUNCTION MAX),
  coverage    DOUBLE INTERVAL BASE_CYCLE 'billing' UNIT '%' DERIVED AS '100 * read / owed'
              DEPENDS ON (read FROM meters_read DEFAULT 0, owed FROM meters),
  -- With no readings, the standing charge is still billed. The rest is added when they come.
  bill        DOUBLE INTERVAL BASE_CYCLE 'billing' ANY_ARRIVE ALLOW_NULLS
              DERIVED AS 'round(coalesce(energy + standing, energy, standing) + demand, 2)'
              DEPENDS ON (energy FROM cost, standing FROM standing, demand FROM demand_cost DEFAULT 0)
) WITH (TIMEZONE_ID = 'Europe/London', AUTO_CREATE = false);
