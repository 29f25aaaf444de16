// Ranges of time, each [from, to).

export interface Span {
  from: number;
  to: number;
}

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const holds = (span: Span, time: number) => span.from <= time && time < span.to;

export const overlaps = (a: Span, b: Span) => a.from < b.to && b.from < a.to;

/** The parts of `whole` that lie in the spans. */
export const cut = <T extends Span>(whole: T, spans: Span[]): T[] =>
  spans
    .filter((span) => overlaps(span, whole))
    .map(({ from, to }) => ({ ...whole, from: Math.max(from, whole.from), to: Math.min(to, whole.to) }));

/** Joins spans that touch. They must be in time order. */
export function joined(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const { from, to } of spans) {
    const last = result.at(-1);
    if (last?.to === from) last.to = to;
    else result.push({ from, to });
  }
  return result;
}
