// Local time from Intl alone, so that it shares no code with api/time.
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

/** Zones, each with a date on which its clocks are awkward. */
export const ODD_DAYS = [
  ["UTC", "1969-12-31"],
  ["Europe/London", "2025-03-30"],
  ["Europe/London", "2025-10-26"],
  ["America/New_York", "1966-10-30"],
  ["America/New_York", "1967-04-30"],
  // 45 minutes off, without and with summer time.
  ["Asia/Kathmandu", "1986-01-01"],
  ["Pacific/Chatham", "2025-04-06"],
  ["Pacific/Chatham", "2025-09-28"],
  // A change of half an hour.
  ["Australia/Lord_Howe", "2025-10-05"],
  // Midnight skipped, midnight repeated, the hour before it repeated, and a step back across it.
  ["America/Sao_Paulo", "2018-11-04"],
  ["America/Havana", "2024-11-03"],
  ["America/Sao_Paulo", "2018-02-18"],
  ["America/St_Johns", "2006-10-29"],
  // A day skipped, and one nearly repeated.
  ["Pacific/Apia", "2011-12-30"],
  ["Pacific/Kwajalein", "1969-09-30"],
];

/** What the zone's clocks show at a time, as the milliseconds that it would be in UTC. */
export function wallClockOf(timeZone: string) {
  const format = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });
  return (time: number) => Date.parse(`${format.format(time).replace(" ", "T")}Z`);
}
