// Each thread's state over time, above the other views. A range dragged in it filters them all.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useChoice } from "../../address";
import type { Stretch } from "../../api";
import { useProfile } from "../../context";
import { Segments } from "../../parts/controls";
import { StateLabel } from "../../parts/StateLabel";
import { useQuery } from "../../query";
import { type Lanes, within } from "./answers";
import { fitted, lengthOf, timeAt, useRange, zoomed } from "./scale";
import { Tracks } from "./Tracks";
import "./timeline.css";

const SIZES = [
  { value: "folded", label: "Folded", hint: "Only the sum of all threads" },
  { value: "small", label: "Small" },
  { value: "large", label: "Large" },
] as const;

const SHOWN_ROWS = { folded: 0, small: 6.5, large: 24.5 };

function Zooms(props: { window: Stretch; setWindow: (window: Stretch) => void }): JSX.Element {
  const { window, setWindow } = props;
  const duration = useProfile().duration_ns ?? 0;
  const range = useRange();
  const isWhole = lengthOf(window) === duration;
  const zoom = (factor: number) => (): void =>
    setWindow(zoomed(window, timeAt(window, 0.5), factor, duration));
  return (
    <span class="segments">
      <button
        type="button"
        aria-label="Widen"
        title="Zoom out (-)"
        disabled={isWhole}
        onClick={zoom(2)}
      >
        −
      </button>
      <button
        type="button"
        aria-label="Narrow"
        title="Zoom in (+, or Ctrl and the wheel)"
        onClick={zoom(0.5)}
      >
        +
      </button>
      <button
        type="button"
        title="Zoom to the chosen range (z)"
        disabled={!range}
        onClick={() => range && setWindow(fitted(range[0], lengthOf(range), duration))}
      >
        Range
      </button>
      <button
        type="button"
        title="Show the whole recording"
        disabled={isWhole}
        onClick={() => setWindow([0, duration])}
      >
        Whole
      </button>
    </span>
  );
}

function Pane({ duration }: { duration: number }): JSX.Element | null {
  const { has_timed_costs } = useProfile();
  const [window, setWindow] = useState<Stretch>([0, duration]);
  const [size, setSize] = useChoice("timeline", ["small", "folded", "large"]);
  const { answer } = useQuery<Lanes>("timeline", { ...within([0, duration]), count: "0" });
  if (!answer || answer.total < 2) return null;
  return (
    <section class="timeline" aria-label="Timeline">
      <div class="bar">
        <span class="legend">
          {answer.states.map((state) => (
            <StateLabel key={state} state={state} />
          ))}
        </span>
        <span class="grow clipped faint">
          {has_timed_costs ? "Drag to choose a range for every view" : "Drag to zoom"}
        </span>
        <Zooms window={window} setWindow={setWindow} />
        <Segments label="Size of the timeline" options={SIZES} value={size} onChange={setSize} />
      </div>
      <Tracks
        window={window}
        setWindow={setWindow}
        rowCount={answer.total}
        shownCount={SHOWN_ROWS[size]}
      />
    </section>
  );
}

export function Timeline(): JSX.Element | null {
  const { duration_ns } = useProfile();
  return duration_ns ? <Pane duration={duration_ns} /> : null;
}
