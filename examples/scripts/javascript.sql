-- The motor loses 0.4% for each degree above 25 °C at whichever station the pump was near then.
ALTER TABLE pump ADD SCRIPT health LANGUAGE js
  OUTPUTS (efficiency DOUBLE UNIT '%', worsening BOOLEAN)
  DEPENDS ON (q FROM flow, p FROM pressure FILL_FORWARD, kw FROM power FILL_FORWARD,
              air VIA stationId.weather_station.temperature)
  AS $$
    const shaft = kw * (1 - 0.004 * Math.max(0, air - 25));
    if (shaft > 0) {
      efficiency = (100 * q * p) / 36 / shaft;
      worsening = efficiency < (state.last ?? efficiency);
      state.last = efficiency;
    }
  $$;

-- Hysteresis: on above 7.1 mm/s, and off only below 4.5.
ALTER TABLE pump ADD SCRIPT watch LANGUAGE js
  OUTPUTS (alarm BOOLEAN) DEPENDS ON (v FROM vibration)
  AS $$
    alarm = state.on = state.on ? v >= 4.5 : v > 7.1;
  $$;

-- The median of the last hour removes spikes.
ALTER TABLE pump ADD SCRIPT despike LANGUAGE js SERIES LOOK_BACK 'PT1H'
  OUTPUTS (steady DOUBLE UNIT 'mm/s') DEPENDS ON (v FROM vibration)
  AS $$
    let first = 0;
    const values = v.times.map((time, i) => {
      while (v.times[first] <= time - 3600000) first++;
      const hour = v.values.slice(first, i + 1).sort((a, b) => a - b);
      return (hour[(hour.length - 1) >> 1] + hour[hour.length >> 1]) / 2;
    });
    steady = { times: v.times, values };
  $$;

-- Flow and pressure are sampled at different times, so the pressure is interpolated to each reading of the flow.
ALTER TABLE pump ADD SCRIPT join_channels LANGUAGE js SERIES LOOK_BACK 'PT1H' LOOK_AHEAD 'PT1H'
  OUTPUTS (hydraulic DOUBLE UNIT 'kW') DEPENDS ON (q FROM flow, p FROM pressure)
  AS $$
    let next = 0;
    const values = q.times.map((time, i) => {
      while (p.times[next] < time) next++;
      if (p.times[next] === time) return (q.values[i] * p.values[next]) / 36;
      if (next === 0 || next === p.times.length) return null;
      const share = (time - p.times[next - 1]) / (p.times[next] - p.times[next - 1]);
      return (q.values[i] * (p.values[next - 1] + share * (p.values[next] - p.values[next - 1]))) / 36;
    });
    hydraulic = { times: q.times, values };
  $$;
