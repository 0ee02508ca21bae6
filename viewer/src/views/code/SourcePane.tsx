// The selection's lines, with the calls that each makes and the code that was inlined into it.
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { amend, select, useAddress, useChoice } from "../../address";
import { useProfile } from "../../context";
import { Select } from "../../parts/controls";
import { useQuery } from "../../query";
import { countText, nameDetails, placeText } from "../../text";
import { SourceCautions } from "./Advice";
import type { CallRow, Excerpt, Path, SourceAnswer, SourceRow } from "./answers";
import { CallLabel, CostCells, CostHeadings } from "./cells";
import { useRowsToDraw } from "./copying";
import { Listing } from "./Listing";
import { colouredLine } from "./syntax";

const CALL_CHOICES = ["all", "costly", "none"] as const;
const CALL_OPTIONS = [
  { value: "all", label: "All calls" },
  { value: "costly", label: "Calls over 1%" },
  { value: "none", label: "No calls" },
] as const;

const HINTS = {
  inclusive: "The cost of the line or call, with all that it calls and all that was inlined there.",
  self: "The cost of the line's own instructions. That of inlined code stands on its row below, or on its lines once it is unfolded.",
};

/** As in listing.css. */
const TAB_WIDTH = 8;

export interface LoadedSource {
  answer?: SourceAnswer;
  error?: string;
  cursor: number;
  /** The last row on a path that is not folded away. */
  find: (path: Path) => number | undefined;
}

export function pathOf({ parent, id }: SourceRow): Path {
  return parent ? `${parent}.${id}` : id;
}

export function useSource(): LoadedSource {
  const address = useAddress();
  const { answer, error, isCurrent } = useQuery<SourceAnswer>("source", {
    unfold: address.get("at_unfold") ?? "",
    file: address.get("at_file") ?? "",
    line: address.get("at_line") ?? "",
    calls: useChoice("source_calls", CALL_CHOICES)[0],
  });
  const indexes = useMemo(() => new Map(answer?.rows.map(({ id }, at) => [id, at])), [answer]);
  const find = (path: Path): number | undefined =>
    indexes.get(path.split(".").findLast((id) => indexes.has(id)) ?? "");
  // The rows of the last selection stay as they were until the next arrive.
  const cursor = useRef(-1);
  const named = find(address.get("at_source") ?? "");
  if (isCurrent || named !== undefined)
    cursor.current = named ?? answer?.cursor ?? answer?.hot[0] ?? -1;
  return { answer, error, cursor: cursor.current, find };
}

const isCall = (row: SourceRow | undefined): row is CallRow =>
  row?.kind === "call" || row?.kind === "inlined";

function indentationOf(text = ""): number {
  let width = 0;
  for (const blank of text.match(/^[ \t]*/)?.[0] ?? "")
    width += blank === " " ? 1 : TAB_WIDTH - (width % TAB_WIDTH);
  return width;
}

/** A call is indented like the line that makes it, so that it does not break up the code's shape. */
function indentationAt({ rows, excerpts }: SourceAnswer, call: CallRow, source: LoadedSource) {
  let caller = rows[source.find(call.parent ?? "") ?? -1];
  const isWithinFolded = isCall(caller);
  if (isCall(caller)) caller = rows[source.find(caller.parent ?? "") ?? -1];
  if (caller?.kind !== "line") return 0;
  const excerpt = excerpts[caller.excerpt ?? -1];
  return (
    indentationOf(excerpt?.lines[(caller.line ?? 0) - excerpt.first]) + (isWithinFolded ? 2 : 0)
  );
}

function LineText({ line, excerpt }: { line?: number; excerpt?: Excerpt }): JSX.Element {
  if (!line || !excerpt)
    return <span class="remark quiet">{line ? "In an unknown file" : "Code with no line"}</span>;
  if (line >= excerpt.first + excerpt.lines.length)
    return <span class="remark faint">{placeText({ name: "", file: excerpt.file, line })}</span>;
  return <div class="code-text">{colouredLine(excerpt, line)}</div>;
}

interface CallProps {
  call: CallRow;
  indentation: number;
  onToggle: () => void;
}

function CallText({ call, indentation, onToggle }: CallProps): JSX.Element {
  return (
    <div style={{ paddingLeft: `${indentation}ch` }}>
      <span class="remark">
        {call.kind === "call" ? (
          <span class="sign">→</span>
        ) : (
          <button
            type="button"
            class="sign"
            tabIndex={-1}
            aria-expanded={call.unfolded ?? false}
            aria-label={`${call.unfolded ? "Fold" : "Unfold"} ${call.name}`}
            title="Show or hide the inlined code (→, ←)"
            onMouseDown={(event) => event.preventDefault()}
            onClick={(event) => {
              event.stopPropagation();
              event.currentTarget.closest("section")?.focus();
              onToggle();
            }}
            onDblClick={(event) => event.stopPropagation()}
          />
        )}
        <CallLabel call={call} />
        {call.unfolded && (
          <span class="quiet" title={nameDetails(call)}>{` ${placeText(call)}`}</span>
        )}
      </span>
    </div>
  );
}

interface Props {
  source: LoadedSource;
  answer: SourceAnswer;
  followed?: Path;
  onScroll?: (path: Path) => void;
}

export function SourcePane({ source, answer, followed, onScroll }: Props): JSX.Element {
  const { rows, excerpts } = answer;
  const scroller = useRef<HTMLElement>(null);
  const { first, count } = useRowsToDraw(scroller, rows.length);
  const [calls, setCalls] = useChoice("source_calls", CALL_CHOICES);
  const { has_calls, has_inlines } = useProfile();
  const pick = (row: SourceRow): void => amend({ at_source: pathOf(row), at_code: "" });

  // What at_file and at_line unfolded becomes the user's to fold.
  function toggle(call: CallRow): void {
    const unfolded = rows.filter((row) => isCall(row) && (row === call) !== !!row.unfolded);
    const at_unfold = unfolded.map(({ id }) => id).join(".");
    amend({ at_unfold, at_source: pathOf(call), at_code: "", at_file: "", at_line: "" });
  }

  /** The row itself, or the costliest call of a line. */
  function callAt(row: SourceRow): CallRow | undefined {
    const next = rows[(source.find(row.id) ?? 0) + 1];
    return [row, next?.parent === row.id ? next : undefined].find(isCall);
  }

  function onKey(key: string, row: SourceRow): boolean {
    const call = callAt(row);
    const wantsChange = key === " " || key === (call?.unfolded ? "ArrowLeft" : "ArrowRight");
    if (call?.kind === "inlined" && wantsChange) toggle(call);
    else if (key === "ArrowLeft" && row.depth) {
      const above = rows.slice(0, source.cursor);
      pick(above.findLast(({ depth = 0 }) => depth < (row.depth ?? 0)) ?? row);
    } else return false;
    return true;
  }

  function open(row: SourceRow, target?: Element): void {
    const key = (isCall(row) || !target) && callAt(row)?.key;
    if (key) select(key);
  }

  function text(row: SourceRow): JSX.Element {
    if (row.kind === "line")
      return <LineText line={row.line} excerpt={excerpts[row.excerpt ?? -1]} />;
    if (row.kind === "file") return <span class="remark">{row.file}</span>;
    if (row.kind === "gap")
      return <span class="remark faint">⋯ {countText(row.left_out, "line")}</span>;
    const indentation = indentationAt(answer, row, source);
    return <CallText call={row} indentation={indentation} onToggle={() => toggle(row)} />;
  }

  function cells(row: SourceRow): JSX.Element {
    const isWithinFolded = row.kind === "call" && isCall(rows[source.find(row.parent ?? "") ?? -1]);
    const isUnfolded = isCall(row) && row.unfolded;
    return (
      <>
        <CostCells costs={isUnfolded ? { inclusive: row.inclusive } : row} />
        <td class="number position">{row.kind === "line" && row.line}</td>
        <td class="code" style={{ "--depth": `${(row.depth ?? 0) - (isWithinFolded ? 1 : 0)}` }}>
          {text(row)}
        </td>
      </>
    );
  }

  return (
    <>
      <SourceCautions excerpts={excerpts} />
      <Listing
        name="source"
        noun="line"
        scroller={scroller}
        outline={answer}
        total={rows.length}
        rows={rows.slice(first, first + count)}
        offset={Math.min(first, rows.length)}
        cursor={source.cursor}
        followed={source.find(followed ?? "")}
        headings={
          <>
            <CostHeadings hints={HINTS} />
            <th
              class="number"
              title="The line's number in its file. The shade is its share of the hottest line's cost."
            >
              Line
            </th>
            <th
              class="code"
              title={
                "Under a line stand the functions that it calls (→) or inlines (▸).\nDouble-click one to go there."
              }
            >
              Source
            </th>
          </>
        }
        tools={
          (has_calls || has_inlines) && (
            <Select
              label="Calls shown"
              hint="Which calls to list under their lines. The percentage is of the selection."
              options={CALL_OPTIONS}
              value={calls}
              onChange={setCalls}
            />
          )
        }
        cells={cells}
        classOf={({ kind }) => `is-${kind}`}
        onPick={pick}
        onOpen={open}
        onKey={onKey}
        onScroll={
          onScroll &&
          ((inSight) => {
            const costly = inSight.find(({ inclusive }) => inclusive);
            if (costly) onScroll(pathOf(costly));
          })
        }
      />
    </>
  );
}
