// Lays a tree out as nested rectangles.
import { type HierarchyRectangularNode, hierarchy, treemap, treemapSquarify } from "d3-hierarchy";
import type { Size } from "../../parts/size";
import type { Branch } from "../picture/tree";

export interface Tile extends Size {
  branch: Branch;
  left: number;
  top: number;
  /** A heading is one line, above the tiles within. */
  label: "none" | "heading" | "whole";
}

/** A cell with no branch keeps room for the part of its parent that is in no child. */
interface Cell {
  branch?: Branch;
  size: number;
}

type Box = HierarchyRectangularNode<Cell>;

const HEADING = 16;
const MARGIN = 2;
const LEAST_SIDE = 4;
const LEAST_LABEL_WIDTH = 34;
/** Names are wide, so tiles are squared in a space that is this much narrower. */
const STRETCH = 2.2;

function cellsWithin({ branch }: Cell): Cell[] | undefined {
  if (!branch?.children.length) return undefined;
  const rest = branch.children.reduce((left, { size }) => left - size, branch.size);
  return [
    ...branch.children.map((child) => ({ branch: child, size: child.size })),
    { size: Math.max(0, rest) },
  ].sort((a, b) => b.size - a.size);
}

const widthOf = (box: Box): number => (box.x1 - box.x0) * STRETCH;
const heightOf = (box: Box): number => box.y1 - box.y0;
const fitsLabel = (box: Box): boolean =>
  widthOf(box) >= LEAST_LABEL_WIDTH && heightOf(box) >= HEADING;

/** A name is worth more than the slivers that would fit in its place. */
const hasRoomWithin = (box: Box): boolean =>
  !fitsLabel(box) || heightOf(box) >= HEADING + MARGIN + 2 * LEAST_SIDE;

/** Parents come before their children. What would be too small to see is left out. */
export function tilesOf(root: Branch, { width, height }: Size): Tile[] {
  const cells = hierarchy<Cell>({ branch: root, size: 1 }, cellsWithin).sum((cell) =>
    cell.branch?.children.length ? 0 : cell.size,
  );
  const boxes = treemap<Cell>()
    .tile(treemapSquarify.ratio(1))
    .size([width / STRETCH, height])
    .paddingLeft(MARGIN / STRETCH)
    .paddingRight(MARGIN / STRETCH)
    .paddingBottom(MARGIN)
    .paddingTop((box) => (fitsLabel(box) ? HEADING : MARGIN))(cells);

  const tiles: Tile[] = [];
  const opened = new Set<Box | null>([null]);
  boxes.eachBefore((box) => {
    const { branch } = box.data;
    if (!branch || !opened.has(box.parent) || Math.min(widthOf(box), heightOf(box)) < LEAST_SIDE)
      return;
    if (box.children && hasRoomWithin(box)) opened.add(box);
    const [left, top] = [Math.round(box.x0 * STRETCH), Math.round(box.y0)];
    tiles.push({
      branch,
      left,
      top,
      width: Math.round(box.x1 * STRETCH) - left,
      height: Math.round(box.y1) - top,
      label: fitsLabel(box)
        ? opened.has(box) || heightOf(box) < 2 * HEADING
          ? "heading"
          : "whole"
        : "none",
    });
  });
  return tiles;
}
