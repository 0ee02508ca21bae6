// One row of the timeline: its name, and its columns on a canvas of one pixel for each.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { State, Stretch } from "../../api";
import { STATES } from "../../states";
import { type Lane, LEVELS, laneName, levelText } from "./answers";
import { boxOf, clipped } from "./scale";

const COUNTER_COLOUR = "#56b4e9";
const LATE_COLOUR = "#d5400a";

function draw(canvas: HTMLCanvasElement, { levels }: Lane): void {
  const layers = Object.entries(levels);
  canvas.width = layers[0]?.[1].length ?? 1;
  const context = canvas.getContext("2d");
  if (!context) return;
  const floors = new Uint8Array(canvas.width);
  for (const [state, digits] of layers) {
    context.fillStyle =
      STATES[state as State]?.colour ?? (state === "late" ? LATE_COLOUR : COUNTER_COLOUR);
    for (let left = 0, right = 1; left < digits.length; left = right++) {
      while (digits[right] === digits[left] && floors[right] === floors[left]) right++;
      const height = Number.parseInt(digits.charAt(left), 36);
      const top = (floors[left] ?? 0) + height;
      if (height) context.fillRect(left, LEVELS - top, right - left, height);
      floors.fill(top, left, right);
    }
  }
}

interface Props {
  lane: Lane;
  index: number;
  /** What is in sight, and what the columns are of. They differ until an answer comes. */
  window: Stretch;
  drawn: Stretch;
  isLeftOut: boolean;
  isAtCursor: boolean;
  onChoose?: () => void;
}

export function Track(props: Props): JSX.Element {
  const { lane, window } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (canvas.current) draw(canvas.current, lane);
  }, [lane]);
  const isWithin =
    !["all", "frames"].includes(lane.kind) && !lane.is_of_machine && lane.process === undefined;
  const top = lane.highest?.replace(/(\.\d\d)\d+$/, "$1") ?? (lane.peak && `${lane.peak}`);
  return (
    <div
      class={`track ${lane.kind}${isWithin ? " within" : ""}${props.isLeftOut ? " left-out" : ""}${props.isAtCursor ? " at-cursor" : ""}`}
      data-row={props.index}
    >
      <button
        type="button"
        tabIndex={-1}
        disabled={!props.onChoose}
        title={[
          lane.command ?? laneName(lane),
          props.onChoose && "Click to show only this, and again to show all",
        ]
          .filter(Boolean)
          .join("\n")}
        onClick={props.onChoose}
      >
        <span class="clipped">{laneName(lane)}</span>
        {top && (
          <span class="faint" title="What the full height stands for">
            {levelText(top, lane)}
          </span>
        )}
      </button>
      <div class="columns">
        {lane.life && <div class="life" style={boxOf(window, clipped(window, lane.life))} />}
        <canvas ref={canvas} height={LEVELS} style={boxOf(window, props.drawn)} />
      </div>
    </div>
  );
}
