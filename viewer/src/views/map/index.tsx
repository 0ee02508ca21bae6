// The selection's callees or callers as nested areas.

import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { useChoice } from "../../address";
import { changeColour } from "../../change";
import { useProfile, useSubject } from "../../context";
import { useManner } from "../../manner";
import { Select } from "../../parts/controls";
import { Failure, NoCalls } from "../../parts/Empty";
import { type Size, useSize } from "../../parts/size";
import { useQuery } from "../../query";
import { Picture } from "../picture/Picture";
import { AccuracyMark, type Direction } from "../picture/paths";
import {
  type Branch,
  branchesOf,
  classesOf,
  describe,
  isEmpty,
  NoCost,
  open,
  type Tree,
  useTreeCursor,
} from "../picture/tree";
import { type Tile, tilesOf } from "./tiles";
import "./map.css";

const DEPTHS = ["10", "1", "2", "3", "4", "6", "all"] as const;
const DEPTH_OPTIONS = [...DEPTHS]
  .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
  .map((value) => ({ value, label: value }));
/** On a laptop, a tile of about 17 pixels square. Smaller ones cost much to draw, and hold no name. */
const LEAST_PERCENT = "0.1";
const TINTS = [-0.2, 0.6, 0.1, 0.9];

function Tiles({ tiles }: { tiles: Tile[] }): JSX.Element {
  const { colour, nameText, figureText } = useManner();
  return (
    <>
      {tiles.map(({ branch, left, top, width, height, label }) => (
        <div
          key={branch.index}
          data-item={branch.index}
          class={`patch ${label}${classesOf(branch)}`}
          style={`left:${left}px;top:${top}px;width:${width}px;height:${height}px;--object:${changeColour(branch.cost[0]) ?? colour(branch.name)};--tint:${TINTS[branch.depth % TINTS.length]}`}
        >
          {label !== "none" && (
            <>
              <div class="clipped">{(branch.isRecursive ? "↻ " : "") + nameText(branch.name)}</div>
              <span>{figureText(branch.cost[0])}</span>
            </>
          )}
        </div>
      ))}
    </>
  );
}

interface Props {
  tree: Tree;
  direction: Direction;
  size: Size;
}

function Areas({ tree, direction, size }: Props): JSX.Element {
  const branches = useMemo(() => branchesOf(tree), [tree]);
  const tiles = useMemo(() => tilesOf(branches[0] as Branch, size), [branches, size]);
  const drawn = useMemo(() => tiles.map(({ branch }) => branch), [tiles]);
  const content = useMemo(() => <Tiles tiles={tiles} />, [tiles]);
  const { cursor, setCursor, arrows } = useTreeCursor(drawn, 0);
  return (
    <Picture
      label={direction === "callees" ? "Callee map" : "Caller map"}
      class="map"
      cursor={cursor}
      describe={(index) => describe(branches[index], direction)}
      onPick={setCursor}
      onOpen={(index) => open(branches[index])}
      keys={{ ...arrows, Escape: () => setCursor(0) }}
    >
      {content}
    </Picture>
  );
}

function CallMap({ direction }: { direction: Direction }): JSX.Element {
  const subject = useSubject();
  const [depth, setDepth] = useChoice("map_depth", DEPTHS);
  const { answer, error } = useQuery<Tree>("tree", {
    direction,
    root: "selection",
    least: LEAST_PERCENT,
    depth: depth === "all" ? "" : depth,
  });
  const room = useRef<HTMLDivElement>(null);
  const size = useSize(room);
  return (
    <>
      <div class="bar">
        <Select
          label="Depth"
          isLabelled
          hint="How many calls away from the selection to go"
          options={DEPTH_OPTIONS}
          value={depth}
          onChange={setDepth}
        />
        <span class="grow clipped quiet">
          {direction === "callees"
            ? "Each function holds those that it calls. What they leave free is its own cost."
            : "Each function holds those that call it, sized by their part of the selection's cost."}
        </span>
        {answer && (!answer.estimate || answer.nodes.some(({ cost }) => cost[0].estimate)) && (
          <AccuracyMark {...answer} />
        )}
      </div>
      <div ref={room} class="pane">
        {error && <Failure error={error} />}
        {answer &&
          size &&
          (isEmpty(answer) ? (
            <NoCost of={subject.name} />
          ) : (
            <Areas tree={answer} direction={direction} size={size} />
          ))}
      </div>
    </>
  );
}

export const CalleeMap = (): JSX.Element =>
  useProfile().has_calls ? <CallMap direction="callees" /> : <NoCalls />;
export const CallerMap = (): JSX.Element =>
  useProfile().has_calls ? <CallMap direction="callers" /> : <NoCalls />;
