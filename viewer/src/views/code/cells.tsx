// The cells that source and machine code share.

import type { JSX } from "preact";
import type { Row } from "../../api";
import { sizeOf } from "../../change";
import { useShownEvents, useSubject } from "../../context";
import { useManner } from "../../manner";
import { FigureCell, NameLabel, RecursionTag } from "../../parts/cells";
import { countText, grouped } from "../../text";
import type { ListedRow } from "./answers";

const KINDS = ["inclusive", "self"] as const;
const EVENT_PLACES = [0, 1];
const LABELS = { inclusive: "Incl.", self: "Self" };

export function CostHeadings({ hints }: { hints: Record<"inclusive" | "self", string> }) {
  const events = useShownEvents();
  const { figureText: text } = useManner();
  const { inclusive } = useSubject();
  // As wide as the widest figure can be, so that nothing shifts while scrolling.
  const width = (index: number): string =>
    `${text({ ...inclusive[index], estimate: true }).length}ch`;
  return (
    <>
      {events.flatMap((event, index) =>
        KINDS.map((kind) => (
          <th
            key={kind + index}
            class="number cost"
            title={`${hints[kind]}\nIn ${event.description ?? event.formula ?? event.name}.`}
          >
            <div style={{ minWidth: width(index) }}>
              {LABELS[kind] + (events.length > 1 ? ` ${event.name}` : "")}
            </div>
          </th>
        )),
      )}
    </>
  );
}

/** Blank where there is no cost, so that what has some stands out. */
export function CostCells({ costs }: { costs: Pick<ListedRow, "self" | "inclusive"> }) {
  return (
    <>
      {EVENT_PLACES.slice(0, useManner().eventCount).flatMap((index) =>
        KINDS.map((kind) => {
          const figure = costs[kind]?.[index];
          return <FigureCell key={kind + index} figure={sizeOf(figure) ? figure : undefined} />;
        }),
      )}
    </>
  );
}

export function CallLabel({ call }: { call: Row }): JSX.Element {
  const { calls, recursive_calls, per_call, per_call_text, inclusive } = call;
  const each =
    per_call && `, ${inclusive[0].estimate ? "~" : ""}${per_call_text ?? grouped(per_call)} each`;
  return (
    <>
      <span class="callee clipped">
        <NameLabel name={call} />
      </span>
      <RecursionTag row={call} />
      {calls && calls !== "0" && (
        <span class="quiet">
          {` ${countText(calls, "call")}`}
          {recursive_calls ? ` (${grouped(recursive_calls)} recursive)` : calls !== "1" && each}
        </span>
      )}
    </>
  );
}
