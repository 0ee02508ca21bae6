// Two panes with a handle between them. Their proportion is remembered.
import type { ComponentChildren, JSX } from "preact";
import { useRef } from "preact/hooks";
import { useRemembered } from "../remembered";
import "./split.css";

const LEAST_PERCENT = 10;
const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -2,
  ArrowUp: -2,
  ArrowRight: 2,
  ArrowDown: 2,
};

interface Props {
  name: string;
  direction: "row" | "column";
  /** The first pane's usual share. */
  percent: number;
  /** Contents that need other proportions have their own remembered. */
  variant?: string;
  children: [ComponentChildren, ComponentChildren];
}

export function Split({ name, direction, percent, variant = "", children }: Props): JSX.Element {
  const [remembered, remember] = useRemembered(`split-${name}${variant}`, `${percent}`);
  const size = Number(remembered) || percent;
  const box = useRef<HTMLDivElement>(null);
  const resize = (wanted: number): void =>
    remember(Math.min(100 - LEAST_PERCENT, Math.max(LEAST_PERCENT, wanted)).toFixed(1));

  function drag(event: JSX.TargetedPointerEvent<HTMLElement>): void {
    if (!box.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { x, y, width, height } = box.current.getBoundingClientRect();
    resize(
      100 * (direction === "row" ? (event.clientX - x) / width : (event.clientY - y) / height),
    );
  }

  return (
    <div class={`split ${direction}`} ref={box}>
      <div class="pane" style={{ flex: size }}>
        {children[0]}
      </div>
      <hr
        tabIndex={0}
        aria-label={`Resize ${name}`}
        aria-orientation={direction === "row" ? "vertical" : "horizontal"}
        aria-valuenow={size}
        onPointerDown={(event) => {
          event.preventDefault();
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={drag}
        onDblClick={() => resize(percent)}
        onKeyDown={({ key }) => key in KEY_STEPS && resize(size + (KEY_STEPS[key] ?? 0))}
      />
      <div class="pane" style={{ flex: 100 - size }}>
        {children[1]}
      </div>
    </div>
  );
}
