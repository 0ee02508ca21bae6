// The selection's callers and callees: the direct ones, or all.
import type { JSX } from "preact";
import { lineOf, select } from "../address";
import { useProfile, useSubject } from "../context";
import { useManner } from "../manner";
import { type Column, nameColumn, useCostColumns, useCountColumns } from "../parts/columns";
import { Empty, NoCalls } from "../parts/Empty";
import { RowTable } from "../parts/RowTable";
import { Split } from "../parts/Split";
import { nameDetails } from "../text";

const HINTS = {
  callers: "What the selection cost when called from this line.",
  callees:
    "What the selection's calls to this function cost. An inlined function includes the calls that it makes, which are listed too.",
  all_callers: "The part of the selection's inclusive cost that arose under this function.",
  all_callees:
    "The part of the selection's inclusive cost that was spent in this function or under it.",
};

const CALL_HINTS = {
  up: "How often this line called the selection.",
  down: "How often the selection called it.",
  all: "The calls behind that cost, where the call graph determines them.",
};

const CALL_SITE: Column = {
  id: "location",
  label: "Line",
  hint: "The line that makes the calls. Point at one to see its file.",
  cell: (row) => (
    <td class="number quiet" title={nameDetails(row)}>
      {row.line}
    </td>
  ),
};

function Relatives({ route }: { route: keyof typeof HINTS }): JSX.Element {
  const subject = useSubject();
  const isUp = route.endsWith("callers");
  const isDirect = !route.startsWith("all");
  const counts = useCountColumns(
    isDirect ? CALL_HINTS[isUp ? "up" : "down"] : CALL_HINTS.all,
    true,
  );
  const self = useCostColumns("self", "Self", "The part of that cost that is this function's own.");
  const figures = [
    ...useCostColumns("inclusive", isDirect ? "Cost" : "Incl.", HINTS[route]),
    ...(isDirect || isUp ? [] : self),
    ...counts,
  ];
  const names = [
    nameColumn(isUp ? "Caller" : "Callee", "Double-click it to go there."),
    ...(route === "callers" ? [CALL_SITE] : []),
  ];
  // Two events' figures would push the names out of sight.
  const columns = useManner().eventCount > 1 ? [...names, ...figures] : [...figures, ...names];
  return (
    <RowTable
      name={route}
      route={route}
      parameters={{}}
      columns={columns}
      usualSort="inclusive"
      contents={subject.key}
      onOpen={(row) => row.key && select(row.key, route === "callers" ? lineOf(row) : {})}
      empty={
        isUp ? (
          <Empty why="No callers.">A stack begins in {subject.name}.</Empty>
        ) : (
          <Empty why="No callees.">All the cost of {subject.name} is its own.</Empty>
        )
      }
    />
  );
}

function Pair({ prefix }: { prefix: "" | "all_" }): JSX.Element {
  const { has_calls, has_inlines } = useProfile();
  if (!has_calls && !has_inlines) return <NoCalls />;
  return (
    <Split name="calls" direction="row" percent={prefix ? 45 : 50}>
      <Relatives route={`${prefix}callers`} />
      <Relatives route={`${prefix}callees`} />
    </Split>
  );
}

export const DirectCalls = (): JSX.Element => <Pair prefix="" />;
export const AllCalls = (): JSX.Element => <Pair prefix="all_" />;
