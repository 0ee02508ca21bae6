// Where the hot rows are in a listing, and the buttons that step through them.
import type { JSX } from "preact";
import type { Outline } from "./answers";

interface StripProps {
  outline: Outline;
  total: number;
  cursor: number;
  onMove: (index: number) => void;
}

/** Slight heat must still be seen, so shades follow the square root. */
export const shadeOf = (heat: number): number => Math.sqrt(heat / 100);

export function HeatStrip({
  outline: { strip, hot },
  total,
  cursor,
  onMove,
}: StripProps): JSX.Element {
  // A part is a pixel or two high, so a click means the hottest one near it.
  function onPointerDown(event: JSX.TargetedPointerEvent<SVGSVGElement>): void {
    event.preventDefault();
    const { top, height } = event.currentTarget.getBoundingClientRect();
    const hit = Math.floor(((event.clientY - top) / height) * strip.length);
    const [part = hit] = [hit, hit - 1, hit + 1].sort((a, b) => (strip[b] ?? 0) - (strip[a] ?? 0));
    const middle = Math.floor(((part + 0.5) / strip.length) * total);
    const hottest = hot.find((row) => Math.floor((row * strip.length) / total) === part);
    onMove(hottest ?? Math.max(0, Math.min(total - 1, middle)));
  }
  return (
    <svg
      class="heat-strip"
      viewBox={`0 0 1 ${strip.length}`}
      preserveAspectRatio="none"
      onPointerDown={onPointerDown}
    >
      <title>Where the cost lies, from the first row to the last. Click to go there.</title>
      {strip.map(
        (heat, part) =>
          heat > 0 && <rect key={part} y={part} width={1} height={1} opacity={shadeOf(heat)} />,
      )}
      {cursor >= 0 && <path d={`M0 ${((cursor + 0.5) / total) * strip.length}h1`} />}
    </svg>
  );
}

interface StepsProps {
  noun: string;
  hot: number[];
  cursor: number;
  onMove: (index: number) => void;
}

/** From a row that is not hot, either step leads to the hottest. */
export function hotRowAfter(hot: number[], cursor: number, step: 1 | -1): number | undefined {
  return hot.includes(cursor) ? hot.at((hot.indexOf(cursor) + step) % hot.length) : hot[0];
}

export function HotSteps({ noun, hot, cursor, onMove }: StepsProps): JSX.Element | null {
  const rank = hot.indexOf(cursor) + 1;
  const button = (label: string, sign: string, key: string, step: 1 | -1): JSX.Element => (
    <button
      type="button"
      tabIndex={-1}
      aria-label={`${label} hot ${noun}`}
      title={`${label} hot ${noun} (${key})`}
      onClick={() => onMove(hotRowAfter(hot, cursor, step) ?? cursor)}
    >
      {sign}
    </button>
  );
  if (!hot.length) return null;
  return (
    <span class="field" title={`The ${noun}s that cost most, from the hottest down`}>
      Hot {rank || "–"}/{hot.length}
      <span class="segments">
        {button("Previous", "‹", "N", -1)}
        {button("Next", "›", "n", 1)}
      </span>
    </span>
  );
}
