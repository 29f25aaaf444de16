-- Positions are valued at each close, and a portfolio's risk is measured over the last 30 days.
CREATE TABLE instrument (
  close DOUBLE INTERVAL BASE_CYCLE 'day' MIN 0,
  move  DOUBLE DERIVED AS 'coalesce(delta(close), 0)' DEPENDS ON (close FROM close)
);

CREATE TABLE position (
  quantity     DOUBLE,
  instrumentId STRING REFERENCES instrument,
  portfolioId  STRING REFERENCES portfolio,
  -- FUNCTION LAST: what is held at the close counts. A close stands in over weekends and holidays, for up to a week.
  value        DOUBLE DERIVED AS 'close * quantity'
               DEPENDS ON (close    VIA instrumentId.instrument.close MAX_AGE 'P7D',
                           quantity FROM quantity FUNCTION LAST FILL_FORWARD),
  -- NO_FILL_FORWARD: there is a gain on trading days only.
  gain         DOUBLE DERIVED AS 'move * quantity'
               DEPENDS ON (move     VIA instrumentId.instrument.move NO_FILL_FORWARD,
                           quantity FROM quantity FUNCTION LAST FILL_FORWARD)
);

-- Risk is measured on gains and not on the value, which also changes with every purchase and sale.
CREATE TABLE portfolio (
  value      DOUBLE DERIVED DEPENDS ON (v VIA position(portfolioId).value FAN SUM NO_FILL_FORWARD REQUIRE_ALL),
  gain       DOUBLE DERIVED DEPENDS ON (g VIA position(portfolioId).gain FAN SUM NO_FILL_FORWARD),
  -- The first day has no return.
  change     DOUBLE DERIVED AS 'if(isNull(prev(v)), null, g / (v - g))'
             ALLOW_NULLS DEPENDS ON (v FROM value, g FROM gain),
  -- What 100 would have become.
  index      DOUBLE DERIVED AS '100 * exp(runningSum(ln(v / (v - g))))' DEPENDS ON (v FROM value, g FROM gain DEFAULT 0),
  volatility DOUBLE DERIVED AS 'sqrt(252 * rollingAvg(r ^ 2, "P30D"))' DEPENDS ON (r FROM change),
  drawdown   DOUBLE DERIVED AS '1 - i / rollingMax(i, "P30D")' DEPENDS ON (i FROM index)
);
