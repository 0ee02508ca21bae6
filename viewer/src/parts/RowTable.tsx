// A sortable table of any length, whose rows are asked for as they come into sight.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { amend, type Changes, useAddress } from "../address";
import type { Page, Row } from "../api";
import { useQuery } from "../query";
import type { Column } from "./columns";
import { Failure } from "./Empty";
import { Steady } from "./Steady";
import {
  isSelectingText,
  keepWordUnselected,
  MOST_ROWS,
  moveByKey,
  revealRow,
  roomAround,
  useSpanInSight,
} from "./scrolling";

interface Props {
  /** Also names the table's order in the address. */
  name: string;
  route: string;
  parameters: Changes;
  columns: Column[];
  /** Absent for a table whose order is fixed. */
  usualSort?: string;
  /** For a list that is slow to make: all of it is asked for only once the user moves on. */
  opensPartly?: boolean;
  /** The cursor and scrolling start afresh when this changes. */
  contents: string;
  /** For a table whose rows are choices: which is chosen. It is kept in sight. */
  isChosen?: (row: Row) => boolean;
  /** A click, or a move of the cursor. */
  onPick?: (row: Row, isByKey: boolean) => void;
  /** A double click, or Enter. */
  onOpen: (row: Row) => void;
  /** Takes any key first. If that is its own, it returns where the cursor goes. */
  onKey?: (key: string, row: Row, index: number) => number | undefined;
  empty: ComponentChildren;
}

interface HeadProps {
  columns: Column[];
  /** A column's id, after "-" if reversed. */
  order: string;
  onOrder?: (order: string) => void;
}

function Head({ columns, order, onOrder }: HeadProps): JSX.Element {
  const stretches = columns.reduce((sum, { stretch }) => sum + (stretch ?? 0), 0);
  function direction({ id, stretch }: Column): "ascending" | "descending" | undefined {
    if (order !== id && order !== `-${id}`) return undefined;
    return (order === id) === !stretch ? "descending" : "ascending";
  }
  return (
    <thead>
      <tr>
        {columns.map((column) => (
          <th
            key={column.id}
            class={`${column.stretch ? "text" : "number"} ${column.class ?? ""}`}
            style={column.stretch ? { width: `${(100 * column.stretch) / stretches}%` } : undefined}
            title={column.hint}
            aria-sort={direction(column)}
          >
            {onOrder ? (
              <button
                type="button"
                onClick={() => onOrder(order === column.id ? `-${column.id}` : column.id)}
              >
                {column.label}
              </button>
            ) : (
              column.label
            )}
          </th>
        ))}
      </tr>
    </thead>
  );
}

export function RowTable(props: Props): JSX.Element {
  const { name, columns, isChosen } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const span = useSpanInSight(scroller);
  const wanted = useAddress().get(`${name}_sort`) ?? "";
  const canSort = props.usualSort && columns.some(({ id }) => wanted.replace("-", "") === id);
  const order = canSort ? wanted : (props.usualSort ?? "");
  const [awaitsEnd, setAwaitsEnd] = useState(false);
  const { answer, error, isCurrent } = useQuery<Page>(
    props.route,
    {
      ...props.parameters,
      sort: order.replace("-", ""),
      reversed: order.startsWith("-") ? "1" : "",
      offset: `${span.first}`,
      count: `${span.count}`,
      partial: props.opensPartly && !span.first && !awaitsEnd ? "1" : "",
    },
    span.count > 0,
  );
  const { rows, offset, total, selected } = answer ?? { rows: [], offset: 0, total: 0 };
  const count = Math.min(total, MOST_ROWS);
  const columnIds = columns.map(({ id, label }) => id + label).join();

  // A key may take the cursor to a row that has yet to arrive.
  const [cursor, setCursor] = useState({ index: -1, awaitsPick: false });
  const isScrolled = useRef(false);
  const atCursor = isCurrent ? rows[cursor.index - offset] : undefined;
  useLayoutEffect(() => {
    if (!cursor.awaitsPick || !atCursor) return;
    setCursor({ ...cursor, awaitsPick: false });
    props.onPick?.(atCursor, true);
  });
  useLayoutEffect(() => {
    if (cursor.index >= 0) setCursor({ index: -1, awaitsPick: false });
    // Scrolling forces a layout, even where there is nowhere to go.
    if (isScrolled.current) scroller.current?.scrollTo(0, 0);
  }, [props.contents, order]);

  // The selection is followed when it changes elsewhere, and not when the rows around it do.
  const key = useAddress().get("select");
  const followed = useRef<string | null | undefined>(undefined);
  useLayoutEffect(() => {
    if (!isCurrent || !isChosen || followed.current === key) return;
    followed.current = key;
    if (selected === undefined || atCursor?.selected || cursor.awaitsPick) return;
    setCursor({ index: selected, awaitsPick: false });
    revealRow(scroller.current, selected);
  });

  function moveCursor(index: number): void {
    setCursor({ index, awaitsPick: true });
    revealRow(scroller.current, index);
  }
  useLayoutEffect(() => {
    if (!awaitsEnd || !isCurrent) return;
    setAwaitsEnd(false);
    moveCursor(count - 1);
  });

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget) return;
    if (event.key === "Enter" && atCursor) props.onOpen(atCursor);
    const own =
      atCursor && !event.altKey ? props.onKey?.(event.key, atCursor, cursor.index) : undefined;
    const index = own ?? moveByKey(event, cursor.index, count);
    if (index === undefined) return;
    event.preventDefault();
    if (event.key === "End" && answer?.is_partial) setAwaitsEnd(true);
    else moveCursor(index);
  }

  function onClick(row: Row, index: number): void {
    if (isSelectingText()) return;
    setCursor({ index, awaitsPick: false });
    props.onPick?.(row, false);
  }

  return (
    <section
      class="scroller"
      ref={scroller}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and has a cursor.
      tabIndex={0}
      aria-label={name}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => {
        isScrolled.current = currentTarget.scrollTop > 0;
      }}
    >
      <table class="rows" aria-rowcount={answer?.is_partial ? -1 : total} hidden={!total}>
        <Head
          columns={columns}
          order={order}
          onOrder={order ? (next) => amend({ [`${name}_sort`]: next }) : undefined}
        />
        <tbody style={roomAround(offset, rows.length, count)}>
          {rows.map((row, at) => (
            <tr
              key={offset + at}
              class={offset + at === cursor.index ? "cursor" : undefined}
              aria-current={isChosen?.(row)}
              onClick={() => onClick(row, offset + at)}
              onMouseDown={keepWordUnselected}
              onDblClick={() => props.onOpen(row)}
            >
              <Steady
                on={[JSON.stringify(row), columnIds]}
                draw={() => columns.map(({ cell }) => cell(row))}
              />
            </tr>
          ))}
        </tbody>
      </table>
      {error ? <Failure error={error} /> : answer && !total && props.empty}
      {total > count && (
        <p class="empty">Only the first rows can be listed; search for the others.</p>
      )}
    </section>
  );
}
