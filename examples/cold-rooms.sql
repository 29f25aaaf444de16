-- A room is judged by the limit of its facility's region, two links away.
CREATE TABLE region (limit DOUBLE UNIT '°C');

CREATE TABLE facility (regionId STRING REFERENCES region);

CREATE TABLE cold_room (
  temperature DOUBLE UNIT '°C',
  facilityId  STRING REFERENCES facility,
  -- A reading is judged again when the limit changes, but says nothing of the time after its half hour.
  too_warm    INTEGER VALUES (0 = 'no', 1 = 'yes') DERIVED AS 'if(t > limit, 1, 0)'
              DEPENDS ON (t     FROM temperature FILL_FORWARD MAX_AGE 'PT30M',
                          limit VIA facilityId.facility.regionId.region.limit),
  -- The area under a stream of 0 and 1 is the time for which it was 1. A silent sensor adds nothing.
  warm_time   DOUBLE INTERVAL BASE_CYCLE 'day' UNIT 'min'
              DERIVED DEPENDS ON (warm FROM too_warm FUNCTION INTEGRAL PER 'minute' MAX_AGE 'PT30M')
);
