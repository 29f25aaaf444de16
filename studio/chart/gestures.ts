// Drag to zoom, drag with Shift or a finger to pan, turn the wheel to zoom, and click to pick.
import type uPlot from "uplot";
import type { Range } from "../../api/time/ranges.ts";
import { drawable, panned, zoomed } from "./zoom.ts";

const CLICK_PX = 4;
const WHEEL_PX_TO_DOUBLE = 200;

export interface Gestures {
  /** Null asks for everything. */
  move(range: Range | null): void;
  pick(time: number): void;
}

export function listenForGestures(plot: uPlot, { move, pick }: Gestures): void {
  const { over } = plot;
  const shown = () => ({ from: plot.scales.x?.min ?? 0, to: plot.scales.x?.max ?? 1 });
  const xOf = ({ clientX }: MouseEvent) =>
    Math.max(0, Math.min(over.clientWidth, clientX - over.getBoundingClientRect().left));
  const select = (left: number, width: number) => plot.setSelect({ left, width, top: 0, height: over.clientHeight });
  let drag: { x: number; range: Range; pans: boolean } | null = null;

  over.onpointerdown = (event) => {
    if (event.button !== 0) return;
    drag = { x: xOf(event), range: shown(), pans: event.shiftKey || event.pointerType === "touch" };
    over.setPointerCapture(event.pointerId);
  };
  over.onpointermove = (event) => {
    const x = xOf(event);
    if (!drag || Math.abs(x - drag.x) < CLICK_PX) return;
    if (drag.pans) move(panned(drag.range, (drag.x - x) / over.clientWidth));
    else select(Math.min(x, drag.x), Math.abs(x - drag.x));
  };
  over.onpointerup = (event) => {
    if (!drag) return;
    const x = xOf(event);
    const [from, to] = [plot.posToVal(Math.min(x, drag.x), "x"), plot.posToVal(Math.max(x, drag.x), "x")];
    if (Math.abs(x - drag.x) < CLICK_PX) pick(from);
    else if (!drag.pans) move(drawable({ from, to }));
  };
  over.onlostpointercapture = () => {
    drag = null;
    select(0, 0);
  };
  over.onwheel = (event) => {
    event.preventDefault();
    const { deltaX, deltaY, shiftKey } = event;
    if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) move(panned(shown(), (deltaX || deltaY) / over.clientWidth));
    else move(zoomed(shown(), 2 ** (deltaY / WHEEL_PX_TO_DOUBLE), xOf(event) / over.clientWidth));
  };
}
