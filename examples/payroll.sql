-- Pay accrues by the day, so a raise or a transfer in mid-month is shared out between the departments.
CREATE TABLE employee (
  -- 0 once they have left.
  salary       DOUBLE UNIT 'EUR/year',
  departmentId STRING REFERENCES department,
  -- Salaries seldom change, so a kicker makes a row for each day up to today.
  calendar     INTEGER INTERVAL BASE_CYCLE 'day' DERIVED AS '1' EFFECTIVE '2025-01-01',
  -- FUNCTION LAST: a day is paid at the salary that holds at its end.
  pay          DOUBLE ROLLUP SUM DERIVED AS 'if(salary > 0, days * salary / days_in_year, null)'
               DEPENDS ON (days         FROM calendar,
                           days_in_year FROM calendar CYCLE 'year' FUNCTION INTVLCOUNT,
                           salary       FROM salary FUNCTION LAST FILL_FORWARD)
);

CREATE TABLE department (
  budget    DOUBLE INTERVAL BASE_CYCLE 'month',
  payroll   DOUBLE INTERVAL BASE_CYCLE 'month' DERIVED DEPENDS ON (pay VIA employee(departmentId).pay FAN SUM),
  -- A month with no staff leaves its whole budget. UNTIL NOW: the budgets of months to come leave nothing yet.
  left_over DOUBLE UNTIL NOW DERIVED AS 'budget - payroll'
            DEPENDS ON (budget FROM budget, payroll FROM payroll DEFAULT 0),
  -- What is left over is carried on, also across a month whose budget is missing, but an overspend is written off.
  reserve   DOUBLE DERIVED AS 'max(0, before + left_over)'
            DEPENDS ON (left_over FROM left_over, before FROM reserve OFFSET -1 FILL_FORWARD DEFAULT 0)
);
