-- The motor loses 0.4% for each degree above 25 °C at whichever station the pump was near then.
ALTER TABLE pump ADD SCRIPT health LANGUAGE python
  OUTPUTS (efficiency DOUBLE UNIT '%', worsening BOOLEAN)
  DEPENDS ON (q FROM flow, p FROM pressure FILL_FORWARD, kw FROM power FILL_FORWARD,
              air VIA stationId.weather_station.temperature)
  AS $$
    shaft = kw * (1 - 0.004 * max(0, air - 25))
    if shaft > 0:
        efficiency = 100 * q * p / 36 / shaft
        worsening = efficiency < state.get("last", efficiency)
        state["last"] = efficiency
  $$;

-- Hysteresis: on above 7.1 mm/s, and off only below 4.5.
ALTER TABLE pump ADD SCRIPT watch LANGUAGE python
  OUTPUTS (alarm BOOLEAN) DEPENDS ON (v FROM vibration)
  AS $$
    alarm = state["on"] = v >= 4.5 if state.get("on") else v > 7.1
  $$;

-- The median of the last hour removes spikes.
ALTER TABLE pump ADD SCRIPT despike LANGUAGE python SERIES LOOK_BACK 'PT1H'
  OUTPUTS (steady DOUBLE UNIT 'mm/s') DEPENDS ON (v FROM vibration)
  AS $$
    steady = v.rolling("1h").median()
  $$;

-- Flow and pressure are sampled at different times, so the pressure is interpolated to each reading of the flow.
ALTER TABLE pump ADD SCRIPT join_channels LANGUAGE python SERIES LOOK_BACK 'PT1H' LOOK_AHEAD 'PT1H'
  OUTPUTS (hydraulic DOUBLE UNIT 'kW') DEPENDS ON (q FROM flow, p FROM pressure)
  AS $$
    between = p.reindex(p.index.union(q.index)).interpolate("time", limit_area="inside")
    hydraulic = q * between.reindex(q.index) / 36
  $$;
