// A note beside a point of the window, kept within it.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import "./tooltip.css";

export function Tooltip(props: { x: number; y: number; children: ComponentChildren }): JSX.Element {
  const { x, y, children } = props;
  const GAP = 14;
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!element.current) return;
    const { offsetWidth: width, offsetHeight: height, style } = element.current;
    style.left = `${Math.max(0, Math.min(x + GAP, innerWidth - width - GAP))}px`;
    style.top = `${y + GAP + height > innerHeight ? Math.max(0, y - height - GAP) : y + GAP}px`;
  });
  return (
    <div ref={element} class="tooltip" role="tooltip">
      {children}
    </div>
  );
}
