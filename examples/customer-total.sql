-- A total over the meters that a client has at the time, and the share of them that it rests on.
CREATE TABLE submeter (
  kwh      DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM UNIT 'kWh',
  -- OPTIONAL: a meter may run before it has a client, and those readings need no notice.
  clientId STRING REFERENCES client OPTIONAL
);

CREATE TABLE client (
  total    DOUBLE UNIT 'kWh' DERIVED DEPENDS ON (kwh VIA submeter(clientId).kwh FAN SUM),
  -- Has a value only in the hours in which every meter reported.
  complete DOUBLE UNIT 'kWh' DERIVED DEPENDS ON (kwh VIA submeter(clientId).kwh FAN SUM REQUIRE_ALL),
  coverage DOUBLE UNIT '%' DERIVED AS 'if(meters > 0, 100 * reporting / meters, null)'
           DEPENDS ON (reporting VIA submeter(clientId).kwh FAN NONNULLCARDINALITYCOUNT,
                       meters    VIA submeter(clientId).kwh FAN CARDINALITYCOUNT)
);
