// Long lists draw only the rows in sight, between two spacers.
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** As in style.css. */
export const ROW_HEIGHT = 22;

/** Browsers cap an element's height, Firefox at 17 million pixels. */
export const MOST_ROWS = 750_000;

const STEP = 5;

export interface Span {
  first: number;
  count: number;
}

/** The rows to draw: those in sight, and enough around them that small moves change nothing.
 * There are none until the scroller has been measured. */
export function useSpanInSight(scroller: RefObject<HTMLElement>, rowHeight = ROW_HEIGHT): Span {
  const [span, setSpan] = useState<Span>({ first: 0, count: 0 });
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const update = (): void => {
      const steps = (pixels: number): number => Math.floor(pixels / rowHeight / STEP);
      const first = Math.max(0, steps(element.scrollTop) - 1) * STEP;
      const count = (steps(element.clientHeight) + 3) * STEP;
      setSpan((old) => (old.first === first && old.count === count ? old : { first, count }));
    };
    update();
    const observer = new ResizeObserver(update);
    observer.observe(element);
    element.addEventListener("scroll", update);
    return () => observer.disconnect();
  }, [scroller, rowHeight]);
  return span;
}

/** The style of a table's body that keeps room for the rows that are not drawn. */
export function roomAround(first: number, count: number, total: number): Record<string, string> {
  return {
    "--before": `${first * ROW_HEIGHT}px`,
    "--after": `${Math.max(0, total - first - count) * ROW_HEIGHT}px`,
  };
}

/** Scrolls a row into sight, under a heading one row high. A far one comes to the middle. */
export function revealRow(scroller: HTMLElement | null, index: number): void {
  if (!scroller) return;
  const top = index * ROW_HEIGHT;
  const room = scroller.clientHeight - 2 * ROW_HEIGHT;
  const nearest = Math.max(top - room, Math.min(top, scroller.scrollTop));
  scroller.scrollTop =
    Math.abs(nearest - scroller.scrollTop) > ROW_HEIGHT ? top - room / 2 : nearest;
}

/** Where a key takes a cursor among `count` rows, if it is a key that does. */
export function moveByKey(event: KeyboardEvent, index: number, count: number): number | undefined {
  const page = Math.floor((event.currentTarget as HTMLElement).clientHeight / ROW_HEIGHT) - 2;
  const steps: Record<string, number> = {
    ArrowUp: -1,
    ArrowDown: 1,
    PageUp: -page,
    PageDown: page,
    Home: -count,
    End: count,
  };
  const step = steps[event.key];
  if (step === undefined || event.altKey || event.shiftKey || !count) return undefined;
  event.preventDefault();
  return Math.max(0, Math.min(count - 1, index + step));
}

/** Whether a click ended a drag over text, which should leave everything else as it is. */
export function isSelectingText(): boolean {
  return getSelection()?.type === "Range";
}

/** For onMouseDown, so that a double click goes somewhere and does not select a word. */
export function keepWordUnselected(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}
