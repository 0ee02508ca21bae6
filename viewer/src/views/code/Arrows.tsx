// The pieces of jump arrows that cross one row of machine code.
import type { JSX } from "preact";
import { ROW_HEIGHT } from "../../parts/scrolling";
import type { Arrow } from "./answers";

const LANE_WIDTH = 6;
const HEAD_ROOM = 12;
const BEND = 4;
const MIDDLE = ROW_HEIGHT / 2;

interface Props {
  arrows: Arrow[];
  lanes: number;
  row: number;
  cursor: number;
}

function crosses({ from, to, lane }: Arrow, row: number): boolean {
  return row === from || row === to || (lane > 0 && row > from !== row > to);
}

/** An arrow with no lane is only a stub at each end, which points the way to the other. */
function outline({ from, to, lane }: Arrow, row: number, right: number): string {
  const x = right - HEAD_ROOM - (lane ? (lane - 1) * LANE_WIDTH : -BEND + 1);
  if (row !== from && row !== to) return `M${x} 0V${ROW_HEIGHT}`;
  const way = (row === from ? to : from) > row ? 1 : -1;
  const reach = from === to ? BEND : lane ? MIDDLE : 2 * BEND;
  const head = row === to ? `M${right - 4} ${MIDDLE - 3}l4 3l-4 3` : "";
  return `M${right} ${MIDDLE}H${x + BEND}q${-BEND} 0 ${-BEND} ${way * BEND}V${MIDDLE + way * reach}${head}`;
}

export function Arrows({ arrows, lanes, row, cursor }: Props): JSX.Element {
  const width = HEAD_ROOM + Math.max(1, lanes) * LANE_WIDTH - 2;
  const isChosen = ({ from, to }: Arrow): boolean => from === cursor || to === cursor;
  // Arrows to one target run together, and the one on top hides the others.
  const pieces = new Map(
    arrows
      .filter((arrow) => crosses(arrow, row))
      .sort((a, b) => Number(isChosen(a)) - Number(isChosen(b)) || a.weight - b.weight)
      .map((arrow) => [outline(arrow, row, width - 1), arrow]),
  );
  return (
    <svg class="arrows" width={width} height={ROW_HEIGHT} aria-hidden="true">
      {[...pieces].map(([path, arrow]) => (
        <path
          key={path}
          d={path}
          class={isChosen(arrow) ? "chosen" : arrow.weight ? "taken" : undefined}
          stroke-width={1 + 1.25 * Math.sqrt(arrow.weight / 100)}
        />
      ))}
    </svg>
  );
}
