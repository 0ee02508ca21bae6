// Loops beside source and machine code: a bracket for each, and a note where it begins.
import type { JSX } from "preact";
import type { Row } from "../../api";
import { useManner } from "../../manner";
import { ROW_HEIGHT } from "../../parts/scrolling";
import { countText, grouped } from "../../text";
import { loopDetails } from "../Loops";

const LEVEL_WIDTH = 6;
const EDGE = 4;

function piece(mark: string, level: number): string {
  const x = 1 + level * LEVEL_WIDTH;
  const hook = LEVEL_WIDTH - 2;
  const start = "/[".includes(mark) ? `M${x + hook} ${EDGE}H${x}` : `M${x} 0`;
  const end = "\\[".includes(mark) ? `V${ROW_HEIGHT - EDGE}h${hook}` : `V${ROW_HEIGHT}`;
  return mark === " " ? "" : start + end;
}

export function BracketHeading({ levels }: { levels: number }): JSX.Element | null {
  if (!levels) return null;
  return <th aria-label="Loops" title="Each bracket is a loop. The tab Loops lists them." />;
}

export function BracketCell(props: { levels: number; brackets?: string }): JSX.Element | null {
  if (!props.levels) return null;
  return (
    <td class="brackets">
      <svg width={props.levels * LEVEL_WIDTH} height={ROW_HEIGHT} aria-hidden="true">
        {props.brackets && <path d={[...props.brackets].map(piece).join("")} />}
      </svg>
    </td>
  );
}

/** Its words are drawn by the style sheet, so that they are no part of the code when that is copied. */
export function LoopNote({ row }: { row: Row | undefined }): JSX.Element | null {
  const { figureText } = useManner();
  if (!row?.loop) return null;
  const { entries, iterations, trips, vector_percent } = row.loop;
  const words = [
    `↻ ${figureText(row.inclusive[0])}`,
    trips && entries !== "1"
      ? `${grouped(entries)} × ${grouped(trips)} trips`
      : countText(iterations, "trip"),
    Number(vector_percent) > 0 && `${vector_percent}% vector`,
  ];
  return (
    <span
      class="remark loop-note"
      data-words={words.filter(Boolean).join(" · ")}
      title={loopDetails(row)}
    />
  );
}
