// The lines of the user's own that allocate, with their blocks' sizes and lives.
import type { JSX } from "preact";
import { amend, lineOf, select } from "../../address";
import { useProfile } from "../../context";
import { FigureCell } from "../../parts/cells";
import { type Column, locationColumn, nameColumn } from "../../parts/columns";
import { Empty } from "../../parts/Empty";
import { RowTable } from "../../parts/RowTable";

const EVENTS = [
  { id: "allocations", label: "Allocations", hint: "The blocks that the line asked for." },
  { id: "peak_bytes", label: "At the peak", hint: "What it held when the heap was largest." },
  { id: "leaked_bytes", label: "Leaked", hint: "What was never freed, suppressed or not." },
] as const;

const BLOCK_COLUMNS: Column[] = [
  {
    id: "size",
    label: "Mean size",
    hint: "Of the line's blocks.",
    cell: ({ site }) => <td class="number">{site?.size}</td>,
  },
  {
    id: "life",
    label: "Lifetime",
    hint: "The mean time until a block is freed. Under 10 ms, it is given by how many allocations the thread makes meanwhile.",
    cell: ({ site }) => <td class="number">{site?.life}</td>,
  },
];

export function Sites(): JSX.Element {
  const { events } = useProfile();
  const known = EVENTS.filter(({ id }) => events.some(({ name }) => name === id));
  const columns: Column[] = [
    ...known.map(
      (event): Column => ({
        ...event,
        cell: ({ site }) => <FigureCell figure={site?.[event.id]} />,
      }),
    ),
    ...(known.length > 1 ? BLOCK_COLUMNS : []),
    { ...nameColumn("Allocated for", "Click to see the line."), stretch: 1 },
    locationColumn("The innermost line of yours on the way to the allocator."),
  ];
  return (
    <RowTable
      name="sites"
      route="rows"
      parameters={{ by: "site", relative: "" }}
      columns={columns}
      usualSort={known[0]?.id ?? "self"}
      contents="sites"
      onPick={(row, isByKey) =>
        row.key && select(row.key, lineOf(row), isByKey ? amend : undefined)
      }
      onOpen={(row) => row.key && select(row.key, { ...lineOf(row), view: "" })}
      empty={<Empty why="Nothing was allocated in the chosen threads." />}
    />
  );
}
