// A laid-out call graph as SVG. Its items are the nodes, and after them the edges.

import type { JSX } from "preact";
import { changeColour } from "../../change";
import { useManner } from "../../manner";
import {
  type GraphNode,
  LABEL_HEIGHT,
  type Layout,
  NODE_PADDING,
  shareOf,
  textWidth,
} from "./layout";
import type { Placement, Point } from "./placement";

const THINNEST = 1;
const THICKEST = 6;

const between = (a: Point, b: Point): Point => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
const at = ({ x, y }: Point): string => `${x.toFixed(1)},${y.toFixed(1)}`;

/** Rounds the corners of a line, which stops short of its end to leave room for the head. */
function arrowOf(points: Point[], thickness: number): { line: string; head: string } {
  const [first, before, tip] = [points[0], points.at(-2), points.at(-1)] as [Point, Point, Point];
  const distance = Math.hypot(tip.x - before.x, tip.y - before.y) || 1;
  const along = { x: (tip.x - before.x) / distance, y: (tip.y - before.y) / distance };
  const [length, wing] = [6 + thickness, 2.5 + 0.7 * thickness];
  const base = { x: tip.x - along.x * length, y: tip.y - along.y * length };
  const corners = points.slice(1, -1);
  const curves = corners.map((corner, index) => {
    const next = corners[index + 1];
    return `Q${at(corner)} ${at(next ? between(corner, next) : base)}`;
  });
  const side = (sign: number): string =>
    at({ x: base.x + sign * along.y * wing, y: base.y - sign * along.x * wing });
  return { line: `M${at(first)}${curves.join("")}`, head: `M${at(tip)}L${side(1)}L${side(-1)}Z` };
}

function Edges({ layout: { graph, labels, placement } }: { layout: Layout }): JSX.Element {
  const item = (index: number): number => graph.nodes.length + index;
  return (
    <>
      {placement.edges.map(({ points }, index) => {
        const edge = graph.edges[index];
        const thickness = THINNEST + (THICKEST - THINNEST) * shareOf(graph, edge?.cost);
        const { line, head } = arrowOf(points, thickness);
        const change = changeColour(edge?.cost?.[0]);
        return (
          <g
            key={index}
            data-item={item(index)}
            class={edge?.recursive ? "edge recursive" : "edge"}
          >
            <path class="line" d={line} stroke-width={thickness} style={{ stroke: change }} />
            <path class="head" d={head} style={{ fill: change }} />
          </g>
        );
      })}
      {placement.edges.map(({ x, y }, index) => {
        const width = textWidth(labels.edges[index] ?? "", "small") + 4;
        return (
          <g key={index} data-item={item(index)} class="count">
            <rect
              x={x - width / 2}
              y={y - LABEL_HEIGHT / 2}
              width={width}
              height={LABEL_HEIGHT}
              rx={3}
            />
            <text x={x} y={y + 4}>
              {labels.edges[index]}
            </text>
          </g>
        );
      })}
    </>
  );
}

export function Drawing({ layout }: { layout: Layout }): JSX.Element {
  const { colour } = useManner();
  const { graph, labels, placement } = layout;
  return (
    <g class="drawing">
      <Edges layout={layout} />
      {labels.nodes.map(({ name, figure, note }, index) => {
        const { x, y, width, height } = placement.nodes[index] as Placement["nodes"][number];
        const node = graph.nodes[index] as GraphNode;
        const fill = changeColour(node.inclusive[0]) ?? colour(node);
        return (
          <g
            key={index}
            data-item={index}
            class={index ? "node" : "node chosen"}
            transform={`translate(${at({ x: x - width / 2, y: y - height / 2 })})`}
          >
            <rect class="ground" width={width} height={height} rx={4} />
            <rect
              width={width * shareOf(graph, node.inclusive)}
              height={height}
              rx={4}
              fill={fill}
              fill-opacity={0.28}
            />
            <rect
              class="frame"
              width={width}
              height={height}
              rx={4}
              fill={fill}
              fill-opacity={0.14}
              stroke={fill}
            />
            <text class="name" x={NODE_PADDING} y={16}>
              {name}
            </text>
            <text x={NODE_PADDING} y={31}>
              {figure}
            </text>
            {note && (
              <text class="note" x={width - NODE_PADDING} y={31}>
                {note}
              </text>
            )}
          </g>
        );
      })}
    </g>
  );
}
