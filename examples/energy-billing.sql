-- Each hour is billed at the rate of whoever had the supply at its end, and a month adds up an account's hours.
CREATE TABLE supply (
  kwh       DOUBLE INTERVAL BASE_CYCLE 'hour' ROLLUP SUM UNIT 'kWh' MIN 0,
  accountId STRING REFERENCES account,
  cost      DOUBLE ROLLUP SUM DERIVED AS 'kwh * rate'
            DEPENDS ON (kwh FROM kwh, rate VIA accountId.account.rate FUNCTION LAST)
);

CREATE TABLE account (
  rate DOUBLE UNIT 'EUR/kWh',
  bill DOUBLE INTERVAL BASE_CYCLE 'month' UNIT 'EUR' DERIVED AS 'round(cost, 2)'
       DEPENDS ON (cost VIA supply(accountId).cost FAN SUM)
);
