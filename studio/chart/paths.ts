import type uPlot from "uplot";

/** uPlot's own paths drop a step that ends in a gap, and a sample between two gaps. */
export const pathsOf =
  (isStepped: boolean): uPlot.Series.PathBuilder =>
  (plot, series) => {
    const stroke = new Path2D();
    const times = plot.data[0];
    const heights = plot.data[series] ?? [];
    // A canvas gives up on a point that is millions of pixels away.
    const near = (x: number) => Math.max(-1e6, Math.min(1e6, x));
    let held: number | null = null;
    for (let i = 0; i < times.length; i++) {
      const height = heights[i];
      // The time is another line's.
      if (height === undefined) continue;
      const x = near(plot.valToPos(times[i] as number, "x", true));
      const y = height === null ? null : plot.valToPos(height, "y", true);
      if (isStepped && held !== null) stroke.lineTo(x, held);
      if (y !== null) {
        if (held === null) stroke.moveTo(x - 1, y);
        stroke.lineTo(x, y);
      }
      held = y;
    }
    return { stroke };
  };
