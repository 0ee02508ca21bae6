// Windows of time, in whole nanoseconds from the start of the recording.
import { type Changes, useAddress } from "../../address";
import type { Stretch } from "../../api";
import { useProfile } from "../../context";

const NARROWEST_NS = 100;

export const lengthOf = ([start, end]: Stretch): number => end - start;

export const timeAt = (window: Stretch, share: number): number =>
  window[0] + Math.max(0, Math.min(1, share)) * lengthOf(window);

export const shareOf = (window: Stretch, time: number): number =>
  (time - window[0]) / lengthOf(window);

/** The style of a box that covers `stretch`, within one that shows `window`. */
export function boxOf(window: Stretch, stretch: Stretch): Record<string, string> {
  return {
    left: `${100 * shareOf(window, stretch[0])}%`,
    width: `${(100 * lengthOf(stretch)) / lengthOf(window)}%`,
  };
}

export function clipped(window: Stretch, stretch: Stretch): Stretch {
  const clip = (time: number): number => Math.max(window[0], Math.min(window[1], time));
  return [clip(stretch[0]), clip(stretch[1])];
}

/** Moved as little as keeps it within the recording. */
export function fitted(start: number, wanted: number, duration: number): Stretch {
  const length = Math.min(duration, Math.max(NARROWEST_NS, Math.round(wanted)));
  const first = Math.max(0, Math.min(duration - length, Math.round(start)));
  return [first, first + length];
}

/** `time` stays where it is. */
export function zoomed(window: Stretch, time: number, factor: number, duration: number): Stretch {
  const length = Math.max(NARROWEST_NS, lengthOf(window) * factor);
  return fitted(time - shareOf(window, time) * length, length, duration);
}

/** The least of 1, 2 and 5 times a power of ten that is as long. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** To the roundest time that is as exact as `precision`, or to an end of the recording. */
export function snapped(time: number, precision: number, duration: number): number {
  const step = 10 ** Math.round(Math.log10(Math.max(1, precision)));
  return time > duration - step ? duration : Math.max(0, Math.round(time / step) * step);
}

export function rangeChanges(range?: Stretch): Changes {
  const seconds = (time: number): string => (time / 1e9).toFixed(9).replace(/\.?0+$/, "");
  return { from: range ? seconds(range[0]) : "", until: range ? seconds(range[1]) : "" };
}

/** The address may have any unit, so the profile's answer has the times. */
export function useRange(): Stretch | undefined {
  const address = useAddress();
  const { range } = useProfile();
  const [from, until] = ["from", "until"].map((name) => Number(address.get(name) ?? Number.NaN));
  if (!address.has("from") && !address.has("until")) return undefined;
  // What a drag wrote is drawn at once, without waiting for that answer.
  return from !== undefined && until !== undefined && from < until
    ? [Math.round(from * 1e9), Math.round(until * 1e9)]
    : range;
}
