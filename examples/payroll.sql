-- Pay accrues by the day, so a raise or a transfer in mid-month is shared out between the departments.
CREATE TABLE employee (
  salary       DOUBLE UNIT 'EUR/year',
  -- OPTIONAL: people leave, and no department pays for them after that.
  departmentId STRING REFERENCES department OPTIONAL,
  -- Salaries seldom change, so a kicker makes a row for each day up to today.
  calendar     INTEGER INTERVAL BASE_CYCLE 'day' DERIVED AS '1' EFFECTIVE '2025-01-01',
  pay          DOUBLE ROLLUP SUM DERIVED AS 'days * salary / 365'
               DEPENDS ON (days FROM calendar, salary FROM salary FILL_FORWARD)
);

CREATE TABLE department (
  budget    DOUBLE INTERVAL BASE_CYCLE 'month',
  payroll   DOUBLE INTERVAL BASE_CYCLE 'month' DERIVED DEPENDS ON (pay VIA employee(departmentId).pay FAN SUM),
  left_over DOUBLE DERIVED AS 'budget - payroll' DEPENDS ON (budget FROM budget, payroll FROM payroll),
  -- What is left over is carried into the next month, but an overspend is written off.
  reserve   DOUBLE DERIVED AS 'max(0, before + left_over)'
            DEPENDS ON (left_over FROM left_over, before FROM reserve OFFSET -1 DEFAULT 0)
);
