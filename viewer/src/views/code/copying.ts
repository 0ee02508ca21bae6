// A selection that begins in the code holds only code, not the figures beside it.
import type { RefObject } from "preact";
import { useRef } from "preact/hooks";
import { isSelectingText, type Span, useSpanInSight } from "../../parts/scrolling";

const CODE = ".code-text";

/** A listing this short is drawn whole, so that the browser can search it. */
const MOST_DRAWN_WHOLE = 60;

// Noted as it changes, since asking for the selection while drawing forces a layout.
let selectedFrom: Node | null = null;
document.addEventListener("selectionchange", () => {
  selectedFrom = (isSelectingText() && getSelection()?.anchorNode) || null;
});

/** For onMouseDown. */
export function noteWhereSelectingBegins(event: MouseEvent): void {
  if (event.button || event.shiftKey) return;
  const isInCode = (event.target as Element).closest(CODE) !== null;
  (event.currentTarget as Element).classList.toggle("selects-code", isInCode);
}

/** For onCopy. */
export function copyCodeAlone(event: ClipboardEvent): void {
  const listing = event.currentTarget as Element;
  if (!isSelectingText() || !listing.matches(".selects-code")) return;
  const range = getSelection()?.getRangeAt(0);
  const lines = [...(range?.cloneContents().querySelectorAll(CODE) ?? [])];
  if (!lines.length) return;
  event.clipboardData?.setData("text/plain", lines.map((line) => line.textContent).join("\n"));
  event.preventDefault();
}

/** The rows to draw. None is taken away while text is selected, since it may hold an end of it. */
export function useRowsToDraw(scroller: RefObject<HTMLElement>, total = Infinity): Span {
  const inSight = useSpanInSight(scroller);
  const drawn = useRef(inSight);
  if (scroller.current?.contains(selectedFrom)) {
    const spans = [inSight, drawn.current];
    const first = Math.min(...spans.map((span) => span.first));
    drawn.current = { first, count: Math.max(...spans.map((s) => s.first + s.count)) - first };
  } else drawn.current = inSight;
  return total <= MOST_DRAWN_WHOLE ? { first: 0, count: total } : drawn.current;
}
