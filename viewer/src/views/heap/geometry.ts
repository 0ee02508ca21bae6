// Where the moments and bands of a chart lie on the screen.

import type { Size } from "../../parts/size";
import { sizeUnit } from "../../text";
import type { Chart, Series } from "./chart";

export const MARGIN = { left: 62, right: 14, top: 20, bottom: 20 };

interface Tick {
  value: number;
  at: number;
}

export interface Geometry {
  /** By moment, and then the right edge. A level holds until the next moment. */
  xs: number[];
  /** By band and moment: the y of its top. */
  tops: number[][];
  floor: number;
  y: (bytes: number) => number;
  sizeTicks: Tick[];
  timeTicks: Tick[];
}

/** About `count` round values from 0 to `most`, in whole multiples of 1. */
function ticksOf(most: number, count: number, unit: number, at: (value: number) => number): Tick[] {
  const rough = most / Math.max(1, count) / unit;
  const power = 10 ** Math.floor(Math.log10(rough));
  const factor = [1, 2, 5].find((factor) => factor * power >= rough) ?? 10;
  const step = Math.max(1, factor * power * unit);
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, index) => ({
    value: index * step,
    at: at(index * step),
  }));
}

export function geometryOf({ moments, clock }: Chart, series: Series, size: Size): Geometry {
  const LAST_WIDTH = 3;
  const TICK_GAP = { x: 90, y: 30 };
  const width = Math.max(1, size.width - MARGIN.left - MARGIN.right - LAST_WIDTH);
  const floor = Math.max(MARGIN.top + 1, size.height - MARGIN.bottom);
  const end = Number(moments.at(-1)?.time);
  const x = (time: number): number => MARGIN.left + (width * time) / (end || 1);
  const isTimed = end > 0 && moments.length > 1;
  const xs = moments.map(({ time }, index) =>
    isTimed ? x(Number(time)) : MARGIN.left + (width * index) / moments.length,
  );
  let heights = moments.map(() => 0);
  const stacked = series.bands.map(({ amount }) => {
    const below = series.isStacked ? heights : [];
    heights = moments.map((at, index) => (below[index] ?? 0) + Number(amount(at, index) ?? 0));
    return heights;
  });
  const most = stacked.flat().reduce((a, b) => Math.max(a, b), 1);
  const y = (bytes: number): number => floor - ((floor - MARGIN.top) * bytes) / most;
  return {
    xs: [...xs, MARGIN.left + width + LAST_WIDTH],
    tops: stacked.map((row) => row.map(y)),
    floor,
    y,
    sizeTicks: ticksOf(
      most,
      (floor - MARGIN.top) / TICK_GAP.y,
      series.isOfBytes ? sizeUnit(most / 2) : 1,
      y,
    ),
    timeTicks: isTimed
      ? ticksOf(end, width / TICK_GAP.x, clock === "bytes" ? sizeUnit(end / 2) : 1, x)
      : [],
  };
}

/** A path along levels, from the left edge to the right. */
export function steps(xs: number[], ys: number[]): string {
  const turns = ys.map((y, index) => `V${y.toFixed(1)}H${xs[index + 1]?.toFixed(1)}`);
  return `M${xs[0]},${ys[0]}${turns.join("")}`;
}

/** The moment that holds at `x`. Near the peak it is that, which may be too brief to point at. */
export function momentAt(xs: number[], peak: number, x: number): number {
  const SNAP = 3;
  if (Math.abs(x - (xs[peak] ?? 0)) <= SNAP) return peak;
  return Math.max(
    0,
    xs.slice(0, -1).findLastIndex((start) => start <= x),
  );
}
