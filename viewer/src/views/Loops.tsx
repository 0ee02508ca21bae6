// The loops of the whole profile, or those of the selection as its outline.
import type { JSX } from "preact";
import { lineOf, select, useAddress, useChoice } from "../address";
import type { Loop, Row } from "../api";
import { useProfile, useSubject } from "../context";
import { type Column, nameColumn, useCostColumns } from "../parts/columns";
import { Segments } from "../parts/controls";
import { Empty } from "../parts/Empty";
import { RowTable } from "../parts/RowTable";
import { baseName, countText, grouped, placeText } from "../text";
import "./loops.css";

const REACHES = ["all", "selection"] as const;
const REACH_OPTIONS = [
  { value: "all", label: "All", hint: "The loops of the whole profile" },
  { value: "selection", label: "Outline", hint: "The loops of the selection, as they nest" },
] as const;

function rangeText({ file, line, loop }: Row): string {
  if (!file || !line || !loop) return loop?.header ?? "";
  const { first_line, last_line } = loop;
  return `${baseName(file)}:${first_line}${last_line > first_line ? `–${last_line}` : ""}`;
}

export function loopDetails(row: Row): string {
  if (!row.loop) return "";
  const { depth, entries, iterations, host, inlined_from, irreducible } = row.loop;
  return [
    `Loop at ${rangeText(row)}, at depth ${depth} in ${host}`,
    inlined_from && `Inlined from ${inlined_from.name}, ${placeText(inlined_from)}`,
    `Entered ${countText(entries, "time")}, for ${countText(iterations, "iteration")}`,
    irreducible && "It is entered at more than one place",
  ]
    .filter(Boolean)
    .join("\n");
}

function countColumn(
  id: string,
  label: string,
  hint: string,
  text: (loop: Loop) => string,
): Column {
  return { id, label, hint, cell: ({ loop }) => <td class="number">{loop && text(loop)}</td> };
}

const COUNTS = [
  countColumn("entries", "Entries", "How often the loop was entered.", ({ entries }) =>
    grouped(entries),
  ),
  countColumn(
    "trips",
    "Trips",
    "How often its header ran for each entry, on average.",
    ({ trips }) => grouped(trips ?? "–"),
  ),
  countColumn(
    "vector",
    "Vector",
    "The share of vector instructions in its self cost.\n? if that needs machine code which is not at hand.",
    ({ vector_percent }) => (vector_percent ? `${vector_percent}%` : "?"),
  ),
];

const PLACE: Column = {
  id: "location",
  label: "Loop",
  hint: "The lines of the loop, or else the address of its header. Click to go there.",
  stretch: 10,
  cell: (row) => (
    <td class="text loop-place" style={`--level:${row.loop?.level}`} title={loopDetails(row)}>
      {rangeText(row)}
      {row.loop?.source && <code class="quiet">{` ${row.loop.source}`}</code>}
    </td>
  ),
};

export function Loops(): JSX.Element {
  const [reach, setReach] = useChoice("loops", REACHES);
  const view = useAddress().get("view") ?? "";
  const subject = useSubject();
  const { has_jumps } = useProfile();
  const columns = [
    ...useCostColumns("self", "Self", "The loop's instructions, less the loops within it."),
    ...useCostColumns("inclusive", "Incl.", "The loop with its inner loops and all that it calls."),
    ...COUNTS,
    PLACE,
    nameColumn("Function", "The function that the loop is written in."),
  ];
  if (!has_jumps)
    return (
      <Empty
        why="This profile has no jumps, so its loops cannot be found."
        command="quern count -- PROGRAM"
      >
        Give Callgrind --collect-jumps=yes --dump-instr=yes, or record with:
      </Empty>
    );

  const isOutline = reach === "selection";
  function goToLoop(row: Row): void {
    const key = isOutline ? subject.key : row.key;
    const places = { ...lineOf(row), at_code: row.loop?.header_id ?? "" };
    if (key) select(key, { ...places, view: ["code", "both"].includes(view) ? view : "" });
  }
  return (
    <div class="loops">
      <RowTable
        key={reach}
        name={isOutline ? "outline" : "loops"}
        route={isOutline ? "loops" : "rows"}
        parameters={{ by: "loop" }}
        opensPartly={!isOutline}
        columns={columns}
        usualSort={isOutline ? undefined : "self"}
        contents={isOutline ? subject.key : "loops"}
        onPick={goToLoop}
        onOpen={goToLoop}
        empty={<Empty why={`No loop${isOutline ? ` of ${subject.name}` : ""} went round twice.`} />}
      />
      <Segments label="Loops listed" options={REACH_OPTIONS} value={reach} onChange={setReach} />
    </div>
  );
}
