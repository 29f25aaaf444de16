-- Positions are valued at each close, and a portfolio's risk is measured over the last 30 days.
CREATE TABLE instrument (close DOUBLE INTERVAL BASE_CYCLE 'day' MIN 0);

CREATE TABLE position (
  quantity     DOUBLE,
  instrumentId STRING REFERENCES instrument,
  portfolioId  STRING REFERENCES portfolio,
  -- NO_FILL_FORWARD: there is a value on trading days only. FUNCTION LAST: what is held at the close counts.
  value        DOUBLE DERIVED AS 'close * quantity'
               DEPENDS ON (close VIA instrumentId.instrument.close NO_FILL_FORWARD,
                           quantity FROM quantity FUNCTION LAST FILL_FORWARD)
);

CREATE TABLE portfolio (
  value      DOUBLE DERIVED DEPENDS ON (v VIA position(portfolioId).value FAN SUM NO_FILL_FORWARD REQUIRE_ALL),
  change     DOUBLE DERIVED AS 'delta(v) / prev(v)' DEPENDS ON (v FROM value),
  volatility DOUBLE DERIVED AS 'sqrt(252 * rollingAvg(r ^ 2, "P30D"))' DEPENDS ON (r FROM change),
  drawdown   DOUBLE DERIVED AS '1 - v / rollingMax(v, "P30D")' DEPENDS ON (v FROM value)
);
