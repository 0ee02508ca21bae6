// The boxes of a flame graph. Most are too narrow for a name, and those are far cheaper as SVG.

import type { JSX } from "preact";
import type { Name } from "../../api";
import { changeColour } from "../../change";
import { useManner } from "../../manner";
import { type Branch, classesOf, objectOf } from "../picture/tree";

const ROW_HEIGHT = 19;
const LEAST_NAMED = 0.028;
const SLIVER_GAP = 0.001;

/** Tells neighbours of one object apart, and is the same wherever the function appears. */
function tintOf({ name }: Name): number {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = (hash * 31 + name.charCodeAt(at)) % 1009;
  return hash / 1009;
}

export function Boxes({ branches, focus }: { branches: Branch[]; focus: number }): JSX.Element {
  const { colour, nameText, figureText } = useManner();
  const rows = branches.reduce((most, { depth }) => Math.max(most, depth + 1), 0);

  const colourOf = (branch: Branch): string =>
    changeColour(branch.cost[0]) ?? colour({ object: objectOf(branch), cause: branch.name.cause });

  function sliver(branch: Branch): JSX.Element {
    const { index, depth, start, size } = branch;
    return (
      <rect
        key={index}
        data-item={index}
        class={classesOf(branch) || undefined}
        x={`${100 * start}%`}
        y={depth * ROW_HEIGHT}
        width={`${100 * Math.max(size - SLIVER_GAP, size / 2)}%`}
        height={ROW_HEIGHT - 1}
        fill={colourOf(branch)}
      />
    );
  }

  function patch(branch: Branch): JSX.Element {
    const { index, name, cost, depth, start, size, isRecursive } = branch;
    return (
      <div
        key={index}
        data-item={index}
        class={`patch${classesOf(branch)}${index < focus ? " above" : ""}`}
        style={`top:${depth * ROW_HEIGHT}px;left:${100 * start}%;width:${100 * size}%;--object:${name.key || cost[0].base ? colourOf(branch) : "var(--faint)"};--tint:${cost[0].base ? 1 : tintOf(name)}`}
      >
        <div class="clipped">{(isRecursive ? "↻ " : "") + nameText(name)}</div>
        <span>{figureText(cost[0])}</span>
      </div>
    );
  }

  return (
    <div class="boxes" style={{ height: rows * ROW_HEIGHT }}>
      <svg role="presentation">{branches.filter(({ size }) => size < LEAST_NAMED).map(sliver)}</svg>
      {branches.filter(({ size }) => size >= LEAST_NAMED).map(patch)}
    </div>
  );
}
