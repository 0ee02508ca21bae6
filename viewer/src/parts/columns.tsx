// The columns that tables of rows choose from.
import type { JSX } from "preact";
import type { Row } from "../api";
import { useProfile, useShownEvents } from "../context";
import { brief, countText, grouped, nameDetails, placeText } from "../text";
import { FigureCell, NameLabel, NoveltyTag, RecursionTag } from "./cells";

export interface Column {
  /** As the `sort` argument names it. */
  id: string;
  label: string;
  hint: string;
  /** Text takes the room that numbers leave, in proportion to this. */
  stretch?: number;
  /** Of its heading and its cells, for the columns that a narrow table may drop. */
  class?: "lesser";
  cell: (row: Row) => JSX.Element;
}

/** One column for each event that is shown. */
export function useCostColumns(kind: "self" | "inclusive", label: string, hint: string): Column[] {
  const events = useShownEvents();
  const [mark, change] = useProfile().base
    ? ["Δ ", "\nThis is its change, and rows rank by the size of that."]
    : ["", ""];
  return events.map((event, index) => ({
    id: index ? `second_${kind}` : kind,
    label: mark + (events.length > 1 ? `${label} ${event.name}` : label),
    hint: `${hint}\nIn ${event.description ?? event.formula ?? event.name}.${change}`,
    cell: (row) => <FigureCell figure={row[kind]?.[index]} />,
  }));
}

/** None if the profile has no call counts. */
export function useCountColumns(hint: string, wantsPerCall = false): Column[] {
  const { has_call_counts, base } = useProfile();
  const side = base ? "\nIn the new profile." : "";
  const calls: Column = {
    id: "calls",
    label: "Calls",
    class: "lesser",
    hint: `${hint}${side}\n↻ marks a count that includes recursive calls.`,
    cell: ({ calls, base_calls, recursive_calls }) => (
      <td
        class="number lesser"
        title={recursive_calls && countText(recursive_calls, "recursive call")}
      >
        {recursive_calls && <span class="quiet">↻ </span>}
        {base_calls && base_calls !== calls && <span class="quiet">{grouped(base_calls)} → </span>}
        {calls && grouped(calls)}
      </td>
    ),
  };
  const perCall: Column = {
    id: "per_call",
    label: "Per call",
    hint: `The mean cost of a call, with all that it calls. Recursive calls count as part of the outer one.${side}`,
    cell: ({ per_call, per_call_text, inclusive }) => (
      <td class="number" title={per_call && grouped(per_call)}>
        {per_call && (inclusive[0].estimate ? "~" : "") + (per_call_text ?? brief(per_call))}
      </td>
    ),
  };
  if (!has_call_counts) return [];
  return wantsPerCall ? [calls, perCall] : [calls];
}

export function nameColumn(label: string, hint: string): Column {
  return {
    id: "name",
    label,
    hint,
    stretch: 3,
    cell: (row) => (
      <td class="text">
        <NameLabel name={row} />
        <NoveltyTag row={row} />
        <RecursionTag row={row} />
      </td>
    ),
  };
}

export function locationColumn(hint: string): Column {
  return {
    id: "location",
    label: "Location",
    hint,
    stretch: 1,
    class: "lesser",
    cell: (row) => (
      <td class="text quiet lesser" title={nameDetails(row)}>
        {placeText(row)}
      </td>
    ),
  };
}
