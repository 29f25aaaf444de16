import { useState } from "react";
import { Link } from "wouter";
import { isEmpty, overlap } from "../../api/time/ranges.ts";
import { useRead } from "../api/client.ts";
import { drawable, placeOf } from "../chart/zoom.ts";
import { counted, formatTime } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";
import type { ShownStream } from "../ui/stream-page.tsx";
import { type Band, FINEST_SHARE, type Group, groupsOf, MAX_PERIODS, MAX_TARGETS } from "./lanes.ts";
import { BandsDocument } from "./operations.generated.ts";
import type { View } from "./view.ts";

const FIRST_LANES = 6;
const TONES = ["busy", "good", "warn"];
/** A band shorter than this share of the chart may be too narrow for its name. */
const NAMED_SHARE = 1 / 20;

const namesOf = (bands: Band[]) => [...new Set(bands.flatMap(({ target }) => (target?.href ? target.name : [])))];

/** `toned` are the targets' names, in the order of their colours. */
function Lane({ bands, toned, view, zone }: { bands: Band[]; toned: string[]; view: View; zone: string }) {
  const visible = bands.filter((band) => !isEmpty(overlap(band, view.shown)));
  const names = visible.map(({ target }) => target?.name);
  return (
    <div className="lane">
      {visible.map((band, i) => {
        const { from, to, target } = band;
        const name = target?.name ?? "Many changes: zoom in";
        const title = `${name}, ${formatTime(from, zone)} to ${formatTime(to, zone)}`;
        // The keyboard stops once at each target.
        const common = { title, style: placeOf(band, view.shown), tabIndex: names.indexOf(target?.name) < i ? -1 : 0 };
        if (!target) {
          return (
            <button
              key={from}
              type="button"
              className="band dense"
              onClick={() => view.move(denseZoom(band, view))}
              {...common}
            >
              <span>{name}</span>
            </button>
          );
        }
        const tone = TONES[toned.indexOf(name) % TONES.length];
        return target.href ? (
          <Link key={from} href={target.href} className={`band ${tone}`} {...common}>
            <span>{name}</span>
          </Link>
        ) : (
          <span key={from} className="band bad" title={title} style={common.style}>
            <span>{name}</span>
          </span>
        );
      })}
    </div>
  );
}

/** A band may be as wide as the chart, so at most a tenth of the chart is kept. */
const denseZoom = ({ from, to }: Band, { shown }: View) =>
  drawable({ from, to: Math.min(to, from + (shown.to - shown.from) / 10) });

function Lanes({ group, view, zone }: { group: Group; view: View; zone: string }) {
  const { name, source, lanes, hasMoreTargets } = group;
  const [showsAll, setShowsAll] = useState(false);
  const all = lanes.flat();
  const names = namesOf(all);
  const isFew = names.length <= TONES.length;
  const needsKey = isFew && all.some(({ from, to }) => to - from < (view.settled.to - view.settled.from) * NAMED_SHARE);
  const hidden = lanes.length - FIRST_LANES;
  return (
    <section aria-label={`Targets of ${name}`}>
      <p className="row">
        <b>{name}</b> <span className="muted">{source}</span>
        {needsKey &&
          names.map((each, i) => (
            <span key={each} className={`key ${TONES[i]}`}>
              {each}
            </span>
          ))}
      </p>
      {lanes.slice(0, showsAll ? undefined : FIRST_LANES).map((bands) => (
        <Lane
          key={`${bands[0]?.target?.href} ${bands[0]?.from}`}
          bands={bands}
          toned={isFew ? names : namesOf(bands)}
          view={view}
          zone={zone}
        />
      ))}
      <p className="row muted">
        {all.length === 0 && "No target in this range."}
        {hidden > 0 && (
          <button type="button" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "Show fewer" : `Show ${counted(hidden, "more lane")}`}
          </button>
        )}
        {hasMoreTargets && `Only the first ${MAX_TARGETS} targets in this range are drawn.`}
      </p>
    </section>
  );
}

export function Bands({ stream, view }: { stream: ShownStream; view: View }) {
  const { settled, isZoomed } = view;
  const gapMs = Math.floor((settled.to - settled.from) * FINEST_SHARE);
  const variables = { ref: stream.ref, ...settled, gapMs, periods: MAX_PERIODS, targets: MAX_TARGETS + 1 };
  return (
    <div className="bands">
      <Loaded query={useRead(BandsDocument, variables, { keepsPrevious: true })}>
        {(read) =>
          read.stream &&
          groupsOf(read.stream, settled, isZoomed ? settled : {}).map((group) => (
            <Lanes key={`${group.name} ${group.source}`} group={group} view={view} zone={stream.component.zone} />
          ))
        }
      </Loaded>
    </div>
  );
}
