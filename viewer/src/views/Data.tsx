// Which data misses the caches: variables, stacks, and heap blocks by the line that allocates them.
import type { JSX } from "preact";
import { lineOf, select } from "../address";
import type { Row } from "../api";
import { useProfile } from "../context";
import { FigureCell } from "../parts/cells";
import { type Column, locationColumn, nameColumn } from "../parts/columns";
import { Empty } from "../parts/Empty";
import { RowTable } from "../parts/RowTable";

function missColumn(id: string, cache: string, index: 0 | 1): Column {
  return {
    id,
    label: `${cache} misses`,
    hint: `Reads and writes of this data that missed ${cache}, in all functions.`,
    cell: ({ self }) => <FigureCell figure={self?.[index]} />,
  };
}

const COLUMNS: Column[] = [
  missColumn("self", "D1", 0),
  missColumn("second_self", "LL", 1),
  {
    id: "size",
    label: "Size",
    hint: "For the heap, all that the line allocated in the whole run.",
    cell: ({ size }) => <td class="number">{size}</td>,
  },
  {
    id: "kind",
    label: "Kind",
    hint: "Where the data is kept.",
    stretch: 1,
    cell: ({ kind }) => <td class="text quiet">{kind}</td>,
  },
  nameColumn("Data", "A variable, or the function that allocates. Double-click that to go there."),
  { ...locationColumn("The allocating line, or the variable's program or library."), stretch: 2 },
];

function goToLine(row: Row): void {
  if (row.key) select(row.key, { ...lineOf(row), view: "" });
}

export function Data(): JSX.Element {
  if (!useProfile().has_data)
    return (
      <Empty
        why="This profile does not say which data misses."
        command="quern count --data -- PROGRAM"
      >
        To charge cache misses to variables, stacks and the lines that allocate, record with:
      </Empty>
    );
  return (
    <RowTable
      name="data"
      route="rows"
      parameters={{ by: "data", event: "D1m", second: "DLm", relative: "" }}
      columns={COLUMNS}
      usualSort="self"
      contents="data"
      onOpen={goToLine}
      empty={<Empty why="No data missed a cache in the chosen threads." />}
    />
  );
}
