// How a figure is sized and coloured, which in a comparison is a change.
import type { Figure } from "./api";

const magnitude = (figure?: Figure): number => Math.abs(Number(figure?.value ?? 0));

/** A change is as large as both its sides, so that what has vanished can be seen too. */
export function sizeOf(figure?: Figure): number {
  return figure?.base ? magnitude(figure.base) + magnitude(figure.new) : magnitude(figure);
}

/** The class of a change, and none for any other figure. */
export function trendOf({ base, value, noise }: Figure): string {
  if (!base || !Number(value)) return "";
  if (noise) return "noise";
  return Number(value) > 0 ? "rose" : "fell";
}

/** The stronger, the more of the figure changed. Undefined unless it is a change. */
export function changeColour(figure?: Figure): string | undefined {
  if (!figure?.base) return undefined;
  const share = magnitude(figure) / Math.max(magnitude(figure.base), magnitude(figure.new));
  const strength = figure.noise ? 0 : Math.round(100 * Math.sqrt(Math.min(1, share || 0)));
  const colour = Number(figure.value) > 0 ? "rose" : "fell";
  return `color-mix(in srgb, var(--${colour}) ${strength}%, var(--line-strong))`;
}
