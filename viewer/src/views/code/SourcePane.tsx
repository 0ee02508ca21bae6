// The selection's lines, with the calls that each makes and the code that was inlined into it.
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { amend, select, useAddress, useChoice } from "../../address";
import { useProfile } from "../../context";
import { Select } from "../../parts/controls";
import { Steady } from "../../parts/Steady";
import { useQuery } from "../../query";
import { baseName, countText } from "../../text";
import { SourceCautions } from "./Advice";
import type { CallRow, LineRow, Path, SourceAnswer, SourceRow } from "./answers";
import { BracketCell, BracketHeading, LoopNote } from "./Brackets";
import { CostCells, CostHeadings } from "./cells";
import { useRowsToDraw } from "./copying";
import { Listing } from "./Listing";
import { CallText, LineText, UnlistedCalls } from "./SourceText";

const CALL_CHOICES = ["main", "all", "none"] as const;
const CALL_OPTIONS = [
  { value: "main", label: "Main calls" },
  { value: "all", label: "All calls" },
  { value: "none", label: "No calls" },
] as const;

const HINTS = {
  inclusive: "The cost of the line or call, with all that it calls and all that was inlined there.",
  self: "The cost of the line's own code. That of inlined code stands on its row below, or on its lines once it is unfolded.",
};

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

interface Props {
  source: LoadedSource;
  answer: SourceAnswer;
  followed?: Path;
  onScroll?: (path: Path) => void;
}

export function SourcePane({ source, answer, followed, onScroll }: Props): JSX.Element {
  const { rows, excerpts, bracket_levels } = answer;
  const scroller = useRef<HTMLElement>(null);
  const { first, count } = useRowsToDraw(scroller, rows.length);
  const [calls, setCalls] = useChoice("source_calls", CALL_CHOICES);
  const { has_calls, has_inlines } = useProfile();
  const parentOf = ({ parent }: SourceRow): SourceRow | undefined =>
    rows[source.find(parent ?? "") ?? -1];
  const atCursor = rows[source.cursor];
  const file = atCursor?.kind === "line" && excerpts[atCursor.excerpt ?? -1]?.file;
  const pick = (row: SourceRow): void => amend({ at_source: pathOf(row), at_code: "" });

  // What at_file and at_line unfolded becomes the user's to fold.
  function toggle(toggled: SourceRow): void {
    const unfolded = rows.filter((row) => (row === toggled) !== !!row.unfolded);
    const at_unfold = unfolded.map(({ id }) => id).join(".");
    amend({ at_unfold, at_source: pathOf(toggled), at_code: "", at_file: "", at_line: "" });
  }

  /** The row itself, or the costliest call of a line. */
  function callAt(row: SourceRow): CallRow | undefined {
    const next = rows[(source.find(row.id) ?? 0) + 1];
    return [row, next?.parent === row.id ? next : undefined].find(isCall);
  }

  function onKey(key: string, row: SourceRow): boolean {
    const canUnfold =
      row.kind === "inlined" ||
      (row.kind === "line" &&
        row.inclusive &&
        (key === " " || callAt(row) || row.more || row.unfolded));
    const wantsChange = key === " " || key === (row.unfolded ? "ArrowLeft" : "ArrowRight");
    if (canUnfold && wantsChange) toggle(row);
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

  function text(row: SourceRow, index: number): JSX.Element {
    if (row.kind === "line")
      return <LineText line={row.line} excerpt={excerpts[row.excerpt ?? -1]} />;
    if (row.kind === "file") return <span class="remark">{row.file}</span>;
    if (row.kind === "gap")
      return <span class="remark faint">⋯ {countText(row.left_out, "line")}</span>;
    const caller = parentOf(row);
    const line = (isCall(caller) ? parentOf(caller) : caller) as LineRow | undefined;
    return (
      <CallText
        call={row}
        caller={caller}
        line={line}
        excerpt={excerpts[line?.excerpt ?? -1]}
        isFirst={rows[index - 1] === line}
        onToggle={toggle}
      />
    );
  }

  function cells(row: SourceRow, index: number): JSX.Element {
    const isUnfolded = isCall(row) && row.unfolded;
    return (
      <>
        <CostCells costs={isUnfolded ? { inclusive: row.inclusive } : row} />
        <td class="number position">{row.kind === "line" && row.line}</td>
        <BracketCell levels={bracket_levels} brackets={row.brackets} />
        <td class="code" style={{ "--depth": `${row.depth ?? 0}` }}>
          {row.kind === "line" && (row.more || row.heads) ? (
            <div class="with-calls">
              {text(row, index)}
              {row.more && <UnlistedCalls count={row.more} onToggle={() => toggle(row)} />}
              <LoopNote row={row.heads} />
            </div>
          ) : (
            text(row, index)
          )}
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
            <BracketHeading levels={bracket_levels} />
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
          <>
            {file && (
              <span class="clipped" title={`The cursor is in ${file}`}>
                {baseName(file)}
              </span>
            )}
            {(has_calls || has_inlines) && (
              <Select
                label="Calls shown"
                hint="Which calls to list under a line: its few costliest, all with those that inlined code makes, or none."
                options={CALL_OPTIONS}
                value={calls}
                onChange={setCalls}
              />
            )}
          </>
        }
        cells={(row, index) => <Steady on={[row]} draw={() => cells(row, index)} />}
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
