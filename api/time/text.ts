/** RFC 3339 in UTC, without milliseconds that are zero. */
export const timeText = (time: number): string => new Date(time).toISOString().replace(".000Z", "Z");
