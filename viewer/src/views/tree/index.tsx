// Call paths as a table whose rows unfold, top-down or bottom-up.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { amend, select, useAddress } from "../../address";
import type { Row } from "../../api";
import { useProfile, useSubject } from "../../context";
import { NameLabel } from "../../parts/cells";
import { type Column, locationColumn, useCostColumns, useCountColumns } from "../../parts/columns";
import { NoCalls } from "../../parts/Empty";
import { RowTable } from "../../parts/RowTable";
import { useQuery } from "../../query";
import { type Accuracy, AccuracyMark, explain, type NodeKind, useShape } from "../picture/paths";
import "./tree.css";

interface TreeRow extends Row, NodeKind {
  id?: string;
  depth: number;
  /** An index of rows. */
  parent?: number;
  children?: number;
  open?: true;
}

const HINTS = {
  callees: {
    cost: "The cost of the calls along this path, with all that they call.",
    calls: "How often the function was called along this path.",
    name: "Each function stands over those that it calls. Double-click one to select it.",
  },
  callers: {
    cost: "The part of the first function's cost that came by this path.",
    calls: "How often the first function was called along this path.",
    name: "Each function stands over those that call it. Double-click one to select it.",
  },
};

function PathCell({ row, onToggle }: { row: TreeRow; onToggle: () => void }): JSX.Element {
  return (
    <td class={row.key ? "text path" : "text path quiet"} title={explain(row)}>
      <span class="indent" style={`--depth:${row.depth}`} />
      {row.children ? (
        <button
          type="button"
          class="twist"
          tabIndex={-1}
          aria-label={`${row.open ? "Fold" : "Unfold"} ${row.name}`}
          aria-expanded={!!row.open}
          onMouseDown={(event) => {
            event.preventDefault(); // The table keeps the keys.
            event.currentTarget.closest<HTMLElement>(".scroller")?.focus();
          }}
          onClick={onToggle}
          onDblClick={(event) => event.stopPropagation()}
        />
      ) : (
        <span class="twist" />
      )}
      <NameLabel name={row} />
      {(row.recursive || row.folded) && <span class="quiet"> ↻</span>}
    </td>
  );
}

interface Folding {
  open: string;
  shut: string;
  toggle: (row: TreeRow) => void;
}

/** The address holds the ids of the rows that the user has unfolded, and folded. */
function useFolding(prefix: string): Folding {
  const address = useAddress();
  const [open = "", shut = ""] = ["open", "shut"].map((name) => address.get(prefix + name) ?? "");
  // Cells are drawn again only when their row changes.
  const latest = useRef({ prefix, open, shut });
  latest.current = { prefix, open, shut };
  function toggle(row: TreeRow): void {
    const { prefix, open, shut } = latest.current;
    const change = (ids: string, wantsRow: boolean): string =>
      [...ids.split(".").filter((id) => id && id !== row.id), ...(wantsRow ? [row.id] : [])].join(
        ".",
      );
    amend({
      [`${prefix}open`]: change(open, !row.open),
      [`${prefix}shut`]: change(shut, !!row.open),
    });
  }
  return { open, shut, toggle };
}

const UNTOUCHED = { tree_open: "", tree_shut: "", at_tree_open: "", at_tree_shut: "" };

function Paths(): JSX.Element {
  const subject = useSubject();
  const { direction, root, controls } = useShape("tree", UNTOUCHED);
  const { open, shut, toggle } = useFolding(root === "selection" ? "at_tree_" : "tree_");
  // Every function heads a row of that tree, and unfolding the costliest would push out the rest.
  const least = direction === "callers" && root === "profile" ? "100" : "";
  const parameters = { direction, root, open, shut, least };
  const { answer } = useQuery<Accuracy>("tree_rows", { ...parameters, count: "0" });
  const hints = HINTS[direction];
  const self = useCostColumns("self", "Self", "The part of that cost that is the function's own.");
  const calls = useCountColumns(hints.calls);
  const columns: Column[] = [
    ...useCostColumns("inclusive", direction === "callees" ? "Incl." : "Cost", hints.cost),
    ...(direction === "callees" ? self : []),
    ...(answer?.estimate ? [] : calls),
    {
      id: "name",
      label: "Function",
      hint: hints.name,
      stretch: 5,
      cell: (row) => <PathCell row={row as TreeRow} onToggle={() => toggle(row as TreeRow)} />,
    },
    locationColumn("Where the function is defined."),
  ];

  function onKey(key: string, row: TreeRow, index: number): number | undefined {
    const isSideways = key === "ArrowLeft" || key === "ArrowRight";
    if (key !== " " && !isSideways) return undefined;
    if (row.children && (key === " " || key === (row.open ? "ArrowLeft" : "ArrowRight"))) {
      toggle(row);
      return index;
    }
    if (key === "ArrowLeft") return row.parent ?? index;
    return row.open ? index + 1 : index;
  }

  return (
    <>
      <div class="bar">
        {controls}
        <span class="grow" />
        <button
          type="button"
          title="Unfold only the costliest paths again"
          disabled={!open && !shut}
          onClick={() => amend(UNTOUCHED)}
        >
          Reset
        </button>
        {answer && <AccuracyMark {...answer} />}
      </div>
      <RowTable
        name="paths"
        route="tree_rows"
        parameters={parameters}
        columns={columns}
        contents={`${direction} ${root === "selection" ? subject.key : ""}`}
        isChosen={(row) => !!row.selected}
        onKey={(key, row, index) => onKey(key, row as TreeRow, index)}
        onOpen={(row) => row.key && select(row.key)}
        empty={null}
      />
    </>
  );
}

export const CallTree = (): JSX.Element => (useProfile().has_calls ? <Paths /> : <NoCalls />);
