const MAX_SIGHTINGS = 1024;

/** Tickets hold no time, so this remembers when this server first knew of each. */
export function trackLag() {
  let sightings: { upToTicket: number; at: number }[] = [];
  /** Notes the tickets that are out at a time. Gives how long the oldest has been known then, or 0 if none is out. */
  return (oldestTicket: number, newestTicket: number, at: number): number => {
    if (newestTicket > (sightings.at(-1)?.upToTicket ?? 0)) sightings.push({ upToTicket: newestTicket, at });
    sightings = sightings.filter(({ upToTicket }) => upToTicket >= oldestTicket);
    if (sightings.length > MAX_SIGHTINGS) sightings = sightings.filter((_, i) => i % 2 === 0);
    return Math.max(0, at - (sightings[0]?.at ?? at));
  };
}
