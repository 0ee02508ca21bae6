// What the pointer, the wheel and the keys do in the timeline.
import type { JSX, RefObject } from "preact";
import { useRef, useState } from "preact/hooks";
import { amend, go } from "../../address";
import type { Stretch } from "../../api";
import { fitted, lengthOf, rangeChanges, shareOf, snapped, timeAt, zoomed } from "./scale";

const GRIP_PX = 4;
const KEY_STEPS = 100;
const WHEEL_PX_TO_DOUBLE = 160;
const WHEEL_LINE_PX = 30;

export interface Cursor {
  row: number;
  time: number;
  /** Where the pointer is. Absent if a key moved the cursor. */
  x?: number;
  y?: number;
}

export interface Stage {
  /** It is as wide as the columns. */
  ruler: RefObject<HTMLElement>;
  duration: number;
  rowCount: number;
  window: Stretch;
  setWindow: (window: Stretch) => void;
  range?: Stretch;
  canChoose: boolean;
  onOpen: (cursor: Cursor) => void;
  onChooseRow: (row: number) => void;
}

interface Gestures {
  cursor?: Cursor;
  /** The range that is being dragged. */
  draft?: Stretch;
  handlers: JSX.HTMLAttributes<HTMLDivElement>;
}

const between = (a: number, b: number): Stretch => [Math.min(a, b), Math.max(a, b)];

export function useGestures(stage: Stage): Gestures {
  const { duration, window, setWindow, range } = stage;
  const [cursor, setCursor] = useState<Cursor>();
  const [draft, setDraft] = useState<Stretch>();
  const drag = useRef<{ anchor: number; x: number; range?: Stretch }>();

  const box = (): DOMRect => stage.ruler.current?.getBoundingClientRect() ?? new DOMRect();
  const pixel = (): number => lengthOf(window) / box().width;
  const timeOf = (event: MouseEvent): number =>
    timeAt(window, (event.clientX - box().left) / box().width);
  const snap = (time: number): number => snapped(time, pixel(), duration);
  const isOverColumns = (event: MouseEvent): boolean =>
    event.clientX >= box().left && event.clientX <= box().right;
  const grippedEnd = (event: MouseEvent): number =>
    range?.findIndex((end) => Math.abs(end - timeOf(event)) <= GRIP_PX * pixel()) ?? -1;

  function onPointerDown(event: PointerEvent): void {
    if (event.button || !isOverColumns(event)) return;
    const anchor = range?.[1 - grippedEnd(event)] ?? snap(timeOf(event));
    drag.current = { anchor, x: event.clientX };
  }

  function onPointerMove(event: JSX.TargetedPointerEvent<HTMLElement>): void {
    const held = event.buttons ? drag.current : undefined;
    if (held && (held.range || Math.abs(event.clientX - held.x) > GRIP_PX)) {
      event.currentTarget.setPointerCapture(event.pointerId);
      held.range = between(held.anchor, snap(timeOf(event)));
      setDraft(held.range);
      setCursor(undefined);
      return;
    }
    event.currentTarget.classList.toggle("gripping", grippedEnd(event) >= 0);
    const row = (event.target as Element).closest("[data-row]")?.getAttribute("data-row");
    setCursor(
      row && isOverColumns(event)
        ? { row: Number(row), time: timeOf(event), x: event.clientX, y: event.clientY }
        : undefined,
    );
  }

  function endDrag(): void {
    drag.current = undefined;
    setDraft(undefined);
  }

  function onPointerUp(): void {
    const dragged = drag.current?.range;
    endDrag();
    if (!dragged || !lengthOf(dragged)) return;
    if (stage.canChoose) go(rangeChanges(dragged));
    else setWindow(fitted(dragged[0], lengthOf(dragged), duration));
  }

  // A plain turn over the rows is left to scroll them.
  function onWheel(event: WheelEvent): void {
    const scale = event.deltaMode ? WHEEL_LINE_PX : 1;
    const across = scale * (event.shiftKey ? event.deltaX || event.deltaY : event.deltaX);
    const isOverHead = !!(event.target as Element).closest(".timeline-head");
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
      setWindow(fitted(window[0] + across * pixel(), lengthOf(window), duration));
    else if (event.ctrlKey || event.metaKey || isOverHead) {
      const factor = 2 ** ((scale * event.deltaY) / WHEEL_PX_TO_DOUBLE);
      setWindow(zoomed(window, timeOf(event), factor, duration));
    } else return;
    event.preventDefault();
  }

  const here: Cursor = cursor ?? { row: 1, time: range?.[1] ?? window[0] };

  function moveTo(wanted: number, extendsRange: boolean): void {
    const time = snapped(wanted, lengthOf(window) / KEY_STEPS / 2, duration);
    const share = shareOf(window, time);
    if (share < 0 || share > 1)
      setWindow(fitted(share < 0 ? time : time - lengthOf(window), lengthOf(window), duration));
    setCursor({ row: here.row, time });
    if (!extendsRange || !stage.canChoose) return;
    const end = range?.indexOf(here.time) ?? -1;
    const next = between(range?.[1 - end] ?? snap(here.time), time);
    (end < 0 ? go : amend)(rangeChanges(lengthOf(next) ? next : undefined));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = Math.max(1, lengthOf(window) / KEY_STEPS);
    const move = (time: number) => (): void => moveTo(time, event.shiftKey);
    const climb = (by: number) => (): void =>
      setCursor({ time: here.time, row: Math.max(0, Math.min(stage.rowCount - 1, here.row + by)) });
    const zoom = (factor: number) => (): void =>
      setWindow(zoomed(window, here.time, factor, duration));
    const actions: Record<string, () => void> = {
      ArrowLeft: move(here.time - step),
      ArrowRight: move(here.time + step),
      PageUp: move(here.time - 10 * step),
      PageDown: move(here.time + 10 * step),
      Home: move(0),
      End: move(duration),
      ArrowUp: climb(-1),
      ArrowDown: climb(1),
      "+": zoom(0.5),
      "=": zoom(0.5),
      "-": zoom(2),
      z: () => range && setWindow(fitted(range[0], lengthOf(range), duration)),
      Enter: () => stage.onOpen(here),
      " ": () => stage.onChooseRow(here.row),
      Escape: () => (range ? go(rangeChanges()) : setWindow([0, duration])),
    };
    const action = actions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  return {
    cursor,
    draft,
    handlers: {
      onPointerDown,
      onPointerMove,
      onPointerUp,
      onPointerCancel: endDrag,
      onPointerLeave: () => setCursor(undefined),
      onBlur: () => setCursor(undefined),
      onDblClick: () => cursor && stage.onOpen(cursor),
      onWheel,
      onKeyDown,
    },
  };
}
