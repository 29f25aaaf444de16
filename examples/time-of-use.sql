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

CREATE TABLE household (
  tariffId    STRING REFERENCES tariff,
  kwh         DOUBLE INTERVAL BASE_CYCLE '30min' ROLLUP SUM UNIT 'kWh'
              DERIVED DEPENDS ON (steps VIA service_meter(householdId).register FAN SUM),
  cost        DOUBLE ROLLUP SUM DERIVED AS 'kwh * if(inFilter("peak"), peak, off_peak)'
              DEPENDS ON (kwh      FROM kwh,
                          peak     VIA tariffId.tariff.peak_price,
                          off_peak VIA tariffId.tariff.off_peak_price),
  -- The first half hour after an outage holds all that was used during it, so it is no measure of demand.
  -- Reading the half hour before makes that row a gap.
  kw          DOUBLE UNIT 'kW' DERIVED AS 'kwh * 2' DEPENDS ON (kwh FROM kwh, before FROM kwh OFFSET -1),

  peak_kwh    DOUBLE INTERVAL BASE_CYCLE 'billing' UNIT 'kWh' DERIVED DEPENDS ON (kwh FROM kwh TIME_FILTER 'peak'),
  peak_demand DOUBLE INTERVAL BASE_CYCLE 'billing' UNIT 'kW' DERIVED DEPENDS ON (kw FROM kw FUNCTION MAX),
  coverage    DOUBLE INTERVAL BASE_CYCLE 'billing' UNIT '%' DERIVED AS '100 * read / slots'
              DEPENDS ON (read FROM kwh FUNCTION NONGAPCOUNT, slots FROM kwh FUNCTION INTVLCOUNT),
  bill        DOUBLE INTERVAL BASE_CYCLE 'billing'
              DERIVED AS 'round(energy + standing * days(SAMPLE_TIME, SAMPLE_END) + demand * demand_price, 2)'
              DEPENDS ON (energy       FROM cost,
                          demand       FROM peak_demand,
                          standing     VIA tariffId.tariff.standing_price,
                          demand_price VIA tariffId.tariff.demand_price)
) WITH (TIMEZONE_ID = 'Europe/London', AUTO_CREATE = false);
