// What all pictures share: a cursor, a tooltip, and going to a function.
// The things in a picture are numbered by a `data-item` attribute.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isSelectingText, keepWordUnselected } from "../../parts/scrolling";
import { Tooltip } from "../../parts/Tooltip";
import "./picture.css";

interface Props {
  label: string;
  class: string;
  cursor: number;
  describe: (item: number) => ComponentChildren;
  onPick: (item: number) => void;
  onOpen: (item: number) => void;
  /** What other keys do, by their names. */
  keys: Record<string, () => void>;
  children: ComponentChildren;
}

interface Pointing {
  item: number;
  x: number;
  y: number;
}

function itemAt(event: Event): number | undefined {
  const item = (event.target as Element).closest("[data-item]")?.getAttribute("data-item");
  return item ? Number(item) : undefined;
}

export function Picture(props: Props): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const [pointing, setPointing] = useState<Pointing>();
  const wasKeyed = useRef(false);
  // The first click of two may change the picture.
  const openClicked = useRef<() => void>();

  // Marked by hand, so that moving the cursor does not draw every item again.
  useLayoutEffect(() => {
    const marked = element.current?.querySelector(`[data-item="${props.cursor}"]`);
    marked?.setAttribute("data-cursor", "");
    if (marked && wasKeyed.current) {
      wasKeyed.current = false;
      marked.scrollIntoView({ block: "nearest" });
      const { left, top, height } = marked.getBoundingClientRect();
      setPointing({ item: props.cursor, x: left, y: top + Math.min(height, 32) - 8 });
    }
    return () => marked?.removeAttribute("data-cursor");
  });

  function onKeyDown(event: KeyboardEvent): void {
    const action = event.key === "Enter" ? () => props.onOpen(props.cursor) : props.keys[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (!event.key.startsWith("Arrow")) setPointing(undefined);
    if (!action) return;
    event.preventDefault();
    wasKeyed.current = event.key.startsWith("Arrow");
    action();
  }

  function onClick(event: MouseEvent): void {
    if (event.detail > 1) return;
    const item = itemAt(event);
    const { onOpen } = props;
    openClicked.current = item === undefined ? undefined : () => onOpen(item);
    setPointing(undefined);
    if (item !== undefined && !isSelectingText()) props.onPick(item);
  }

  function onPointerMove(event: PointerEvent): void {
    const item = event.buttons ? undefined : itemAt(event);
    setPointing(item === undefined ? undefined : { item, x: event.clientX, y: event.clientY });
  }

  const description = pointing && props.describe(pointing.item);
  return (
    <>
      <div
        ref={element}
        class={`picture ${props.class}`}
        role="application"
        aria-label={props.label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is driven by the keyboard
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClick={onClick}
        onDblClick={() => openClicked.current?.()}
        onMouseDown={keepWordUnselected}
        onPointerMove={onPointerMove}
        onPointerLeave={() => setPointing(undefined)}
        onBlur={() => setPointing(undefined)}
      >
        {props.children}
      </div>
      <div aria-live="polite">
        {pointing && description && <Tooltip {...pointing}>{description}</Tooltip>}
      </div>
    </>
  );
}
