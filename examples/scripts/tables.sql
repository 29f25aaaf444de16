-- Apply this first, and then javascript.sql or python.sql. Both give the same streams.
CREATE TABLE weather_station (temperature DOUBLE UNIT '°C');

CREATE TABLE pump (
  flow      DOUBLE UNIT 'm³/h',
  pressure  DOUBLE UNIT 'bar',
  power     DOUBLE UNIT 'kW',
  vibration DOUBLE UNIT 'mm/s',
  stationId STRING REFERENCES weather_station
);
