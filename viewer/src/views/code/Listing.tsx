// The frame of source and machine code: rows with a cursor, of which only some are drawn.
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import {
  isSelectingText,
  keepWordUnselected,
  MOST_ROWS,
  moveByKey,
  ROW_HEIGHT,
  revealRow,
  roomAround,
} from "../../parts/scrolling";
import type { ListedRow, Outline } from "./answers";
import { copyCodeAlone, noteWhereSelectingBegins } from "./copying";
import { HeatStrip, HotSteps, hotRowAfter, shadeOf } from "./HeatStrip";
import "./listing.css";

interface Props<Row> {
  name: string;
  /** What a row is called. */
  noun: string;
  scroller: RefObject<HTMLElement>;
  outline: Outline | undefined;
  total: number;
  /** The rows to draw, and the index of the first. */
  rows: Row[];
  offset: number;
  /** Negative for none. It is brought into sight when it moves. */
  cursor: number;
  /** A row to bring into sight, for the sake of another pane. */
  followed?: number;
  headings: ComponentChildren;
  tools?: ComponentChildren;
  cells: (row: Row, index: number) => ComponentChildren;
  classOf: (row: Row) => string;
  onPick: (row: Row) => void;
  /** A double click on `target`, or Enter. */
  onOpen: (row: Row, target?: Element) => void;
  /** Returns whether it used the key. */
  onKey?: (key: string, row: Row) => boolean;
  /** The user scrolled, and these rows are in sight, from the middle outwards. */
  onScroll?: (rows: Row[]) => void;
  /** Shown below the rows. */
  children?: ComponentChildren;
}

/** Shows the start of the listing as well, if there is room. */
function openAt(scroller: HTMLElement, index: number): void {
  const top = index * ROW_HEIGHT;
  const fits = top + 4 * ROW_HEIGHT <= scroller.clientHeight;
  const above = Math.floor(scroller.clientHeight / 2 / ROW_HEIGHT) - 1;
  scroller.scrollTo(0, fits ? 0 : top - above * ROW_HEIGHT);
}

function indexesInSight({ scrollTop, clientHeight }: HTMLElement): number[] {
  const first = Math.ceil(scrollTop / ROW_HEIGHT);
  const count = Math.max(0, Math.floor(clientHeight / ROW_HEIGHT) - 2);
  const distance = (index: number): number => Math.abs(index - first - count / 2);
  return Array.from({ length: count }, (_, at) => first + at).sort(
    (a, b) => distance(a) - distance(b),
  );
}

export function Listing<Row extends ListedRow>(props: Props<Row>): JSX.Element {
  const { scroller, outline, rows, offset, followed } = props;
  const total = Math.min(props.total, MOST_ROWS);
  const hot = outline?.hot ?? [];

  // A key may take the cursor to a row that has yet to be drawn.
  const [awaited, setAwaited] = useState<number>();
  const cursor = awaited ?? props.cursor;
  const atCursor = rows[cursor - offset];
  useLayoutEffect(() => {
    if (awaited === undefined || (!atCursor && awaited < total)) return;
    setAwaited(undefined);
    if (atCursor) props.onPick(atCursor);
  });

  // Scrolling that is done here is not the user's, and the other pane must not answer it.
  const ownScroll = useRef(0);
  function reveal(index: number, how = revealRow): void {
    how(scroller.current, index);
    ownScroll.current = scroller.current?.scrollTop ?? 0;
  }
  const opened = useRef<string>();
  const start = cursor < 0 ? (hot[0] ?? 0) : cursor;
  // Rows that opening the listing will scroll out of sight are not worth drawing.
  const passedOver = useRef<Row[]>();
  if (opened.current !== outline?.key && !rows[start - offset]) passedOver.current = rows;
  const drawn = passedOver.current === rows ? [] : rows;
  useLayoutEffect(() => {
    if (opened.current !== outline?.key) reveal(start, (box, index) => box && openAt(box, index));
    else if (cursor >= 0) reveal(cursor);
    opened.current = outline?.key;
  }, [outline?.key, cursor]);
  useLayoutEffect(() => {
    if (followed !== undefined) reveal(followed);
  }, [followed]);

  // After a long way, the rows in sight have yet to be drawn.
  const owesScroll = useRef(false);
  function tellScroll(): void {
    if (!owesScroll.current || !scroller.current) return;
    const indexes = indexesInSight(scroller.current);
    const wanted = indexes.includes(cursor) ? [cursor] : indexes;
    const inSight = wanted.flatMap((index) => rows[index - offset] ?? []);
    owesScroll.current = !inSight.length;
    props.onScroll?.(inSight);
  }
  useLayoutEffect(tellScroll);

  function onScroll({ currentTarget }: JSX.TargetedEvent<HTMLElement>): void {
    if (!props.onScroll || currentTarget.scrollTop === ownScroll.current) return;
    ownScroll.current = -1;
    owesScroll.current = true;
    tellScroll();
  }

  function moveTo(index: number): void {
    setAwaited(index);
    reveal(index);
    scroller.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey)
      return;
    const step = ({ n: 1, N: -1 } as const)[event.key];
    const index = step ? hotRowAfter(hot, cursor, step) : moveByKey(event, cursor, total);
    if (index !== undefined) moveTo(index);
    else if (atCursor && event.key === "Enter") props.onOpen(atCursor);
    else if (atCursor && props.onKey?.(event.key, atCursor)) event.preventDefault();
  }

  return (
    <div class="listing">
      <section
        class="scroller"
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and has a cursor.
        tabIndex={0}
        aria-label={props.name}
        onKeyDown={onKeyDown}
        onScroll={onScroll}
        onMouseDown={noteWhereSelectingBegins}
        onCopy={copyCodeAlone}
      >
        <table class="rows" aria-rowcount={total} hidden={!total}>
          <thead>
            <tr>{props.headings}</tr>
          </thead>
          <tbody style={roomAround(offset, drawn.length, total)}>
            {drawn.map((row, at) => (
              <tr
                key={row.id}
                class={props.classOf(row) + (offset + at === cursor ? " cursor" : "")}
                style={row.heat ? { "--shade": `${shadeOf(row.heat)}` } : undefined}
                aria-current={offset + at === cursor || undefined}
                onClick={() => isSelectingText() || props.onPick(row)}
                onMouseDown={(event) =>
                  (event.target as Element).closest(".code-text") || keepWordUnselected(event)
                }
                onDblClick={({ target }) => props.onOpen(row, target as Element)}
              >
                {props.cells(row, offset + at)}
              </tr>
            ))}
          </tbody>
        </table>
        {props.children}
      </section>
      {outline && total > 0 && (
        <>
          <HeatStrip outline={outline} total={total} cursor={cursor} onMove={moveTo} />
          <div class="listing-tools">
            {props.tools}
            <HotSteps noun={props.noun} hot={hot} cursor={cursor} onMove={moveTo} />
          </div>
        </>
      )}
    </div>
  );
}
