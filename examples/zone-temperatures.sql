-- Sensors report at their own pace, so each is averaged over time before the sensors are averaged together.
CREATE TABLE sensor (
  temperature DOUBLE ROLLUP TWA UNIT '°C' MIN -40 MAX 80,
  zoneId      STRING REFERENCES zone
);

CREATE TABLE zone (
  -- A sensor that falls silent stops counting after half an hour.
  mean DOUBLE INTERVAL BASE_CYCLE 'hour'
       DERIVED DEPENDS ON (t VIA sensor(zoneId).temperature FAN AVG MAX_AGE 'PT30M')
);

CREATE TABLE building (
  warmest_upstairs DOUBLE INTERVAL BASE_CYCLE 'day'
                   DERIVED DEPENDS ON (t FROM sensor[FOLDER '/upstairs'].temperature FUNCTION MAX FAN MAX)
);
