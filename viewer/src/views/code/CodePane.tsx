// The selection's instructions, with their jumps and calls. Rows are asked for as they are needed.

import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { amend, go, select, useAddress } from "../../address";
import { useProfile } from "../../context";
import { useManner } from "../../manner";
import { Caution } from "../../parts/Caution";
import { NameLabel } from "../../parts/cells";
import { Failure } from "../../parts/Empty";
import { Steady } from "../../parts/Steady";
import { useQuery } from "../../query";
import { grouped, nameDetails, placeText } from "../../text";
import { NoAddresses } from "./Advice";
import { Arrows } from "./Arrows";
import type { CodeAnswer, CodeRow, Jump, Path } from "./answers";
import { BracketCell, BracketHeading, LoopNote } from "./Brackets";
import { CallLabel, CostCells, CostHeadings } from "./cells";
import { useRowsToDraw } from "./copying";
import { Listing } from "./Listing";
import { ASSEMBLY } from "./languages";
import { colourLines } from "./syntax";

const HINTS = {
  inclusive: "The cost of the instruction, with all that it calls.",
  self: "The cost of the instruction alone.",
};

function jumpText({ taken, executed }: Jump): string {
  if (taken === undefined) return "";
  if (executed) return `taken ${grouped(taken)} of ${grouped(executed)}`;
  return taken === "0" ? "never taken" : `taken ${grouped(taken)}`;
}

function Text({ row }: { row: CodeRow }): JSX.Element {
  const { kind, text, call, jump } = row;
  const coloured = useMemo(() => text && colourLines(text, ASSEMBLY)[0], [text]);
  if (row.function)
    return (
      <span class="remark">
        In{" "}
        <span class="callee clipped">
          <NameLabel name={row.function} />
        </span>
      </span>
    );
  if (kind === "gap") return <span class="remark faint">⋯</span>;
  return (
    <>
      {kind === "instruction" && (
        <span class="code-text" title={row.idle && "This instruction never ran."}>
          {coloured}
        </span>
      )}
      {call && (
        <span class="remark">
          <span class="sign">→</span>
          <CallLabel call={call} />
        </span>
      )}
      {jump && !call && (
        <span class="remark quiet" title={jump.target && "Double-click to go to the target."}>
          <span class="sign" />
          {(kind === "jump" || !text) && `to ${jump.to} `}
          {jumpText(jump)}
        </span>
      )}
    </>
  );
}

function Origin({ row, isBrief }: { row: CodeRow; isBrief: boolean }): JSX.Element {
  const { nameText } = useManner();
  const place = { name: "", file: row.file, line: row.line };
  const details = [
    row.within && `Inlined from ${nameText(row.within)}`,
    nameDetails(place),
    row.source,
  ];
  return (
    <td class="text origin quiet" title={row.line ? details.filter(Boolean).join("\n") : undefined}>
      {placeText(place)}
      {!isBrief && row.source && <code>{` ${row.source}`}</code>}
    </td>
  );
}

interface Props {
  /** Beside the source: the place of its cursor, whose instructions are marked. */
  beside?: Path;
  followed?: Path;
  onScroll?: (path: Path) => void;
}

export function CodePane({ beside, followed, onScroll }: Props): JSX.Element {
  const address = useAddress();
  const { has_jumps } = useProfile();
  const scroller = useRef<HTMLElement>(null);
  const { first, count } = useRowsToDraw(scroller);
  const at = address.get("at_code") ?? "";
  const { answer, error } = useQuery<CodeAnswer>(
    "code",
    {
      offset: `${first}`,
      count: `${count}`,
      at,
      mark: beside ?? address.get("at_source") ?? "",
      follow: followed ?? "",
      file: address.get("at_file") ?? "",
      line: address.get("at_line") ?? "",
    },
    count > 0,
  );
  const {
    rows = [],
    offset = 0,
    total = 0,
    arrows = [],
    lanes = 0,
    bracket_levels = 0,
  } = answer ?? {};
  const drawnAt = rows.findIndex(({ id }) => id === at);
  const usual = beside ? undefined : answer?.hot[0];
  const cursor = drawnAt < 0 ? (answer?.cursor ?? usual ?? -1) : offset + drawnAt;

  const pick = ({ id, path }: CodeRow): void =>
    amend(path ? { at_code: id, at_source: path } : { at_code: id });

  function open(row: CodeRow, target?: Element): void {
    const key = (target?.closest(".origin") ? row.within : (row.call ?? row.function))?.key;
    const to = row.jump?.target;
    if (!key && !to) return;
    getSelection()?.removeAllRanges();
    if (key) select(key);
    else go({ at_code: to ?? "", at_source: row.jump?.path ?? "" });
  }

  function cells(row: CodeRow, index: number): JSX.Element {
    const above = rows[index - offset - 1];
    const repeats = above?.line === row.line && above?.file === row.file && index !== cursor;
    return (
      <>
        <CostCells costs={row.kind === "call" && row.call ? row.call : row} />
        <td class="number position">{row.address}</td>
        <BracketCell levels={bracket_levels} brackets={row.brackets} />
        <td class="lanes">
          <Arrows arrows={arrows} lanes={lanes} row={index} cursor={cursor} />
        </td>
        <td class="code instruction">
          <Text row={row} />
          <LoopNote row={row.heads} />
        </td>
        <Origin row={row} isBrief={beside !== undefined || repeats} />
      </>
    );
  }

  return (
    <>
      {answer?.warning && <Caution>{answer.warning}</Caution>}
      <Listing
        name="machine code"
        noun="instruction"
        scroller={scroller}
        outline={answer}
        total={total}
        rows={rows}
        offset={offset}
        cursor={cursor}
        followed={answer?.followed}
        headings={
          <>
            <CostHeadings hints={HINTS} />
            <th
              class="number"
              title="The address in the object's file, as objdump gives it. The shade is the instruction's share of the hottest one's cost."
            >
              Address
            </th>
            <BracketHeading levels={bracket_levels} />
            <th
              aria-label="Jumps"
              title={
                has_jumps
                  ? "Jumps. The more often one was taken, the thicker its arrow; a dotted one never was. A far one is only a stub."
                  : "Jumps. This profile does not count them; Callgrind does with --collect-jumps=yes."
              }
            />
            <th
              class="code"
              title={
                "Dim instructions never ran, and ⋯ stands for code that is left out.\nDouble-click a call or a jump to go where it leads."
              }
            >
              Instruction
            </th>
            <th
              class="origin"
              title="The line that the instruction was compiled from. Double-click one of an inlined function to go to that."
            >
              {beside === undefined && "Source"}
            </th>
          </>
        }
        cells={(row, index) => <Steady on={[row, cursor]} draw={() => cells(row, index)} />}
        classOf={(row) => `is-${row.kind}${row.idle ? " idle" : ""}${row.marked ? " marked" : ""}`}
        onPick={pick}
        onOpen={open}
        onScroll={
          onScroll &&
          ((inSight) => {
            const path = inSight.find((row) => row.path)?.path;
            if (path) onScroll(path);
          })
        }
      >
        {error ? <Failure error={error} /> : answer && !total && <NoAddresses />}
      </Listing>
    </>
  );
}
