// The answer of the tree route, as the flame graph and the maps use it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { select } from "../../address";
import type { Cost, Name } from "../../api";
import { sizeOf } from "../../change";
import { useShownEvents } from "../../context";
import { Empty } from "../../parts/Empty";
import { Facts } from "./Facts";
import { type Accuracy, type Direction, explain, type NodeKind } from "./paths";

export interface Tree extends Accuracy {
  focus: number;
  names: (Name & { found?: true })[];
  /** A node is followed by its subtree. */
  nodes: (NodeKind & { name: number; parent?: number; cost: Cost; own?: Cost })[];
  found?: Cost;
}

export interface Branch {
  index: number;
  name: Tree["names"][number];
  cost: Cost;
  own?: Cost;
  kind: NodeKind;
  isRecursive: boolean;
  parent?: Branch;
  children: Branch[];
  depth: number;
  /** Its place along the node in focus, from 0 to 1. */
  start: number;
  size: number;
}

const magnitude = (cost?: Cost): number => sizeOf(cost?.[0]);

export function branchesOf({ nodes, names, focus }: Tree): Branch[] {
  const branches: Branch[] = [];
  for (const [index, node] of nodes.entries()) {
    const parent = branches[node.parent ?? -1];
    const branch: Branch = {
      index,
      name: names[node.name] as Name,
      cost: node.cost,
      own: node.own,
      kind: node,
      isRecursive: !!(node.recursive || node.folded),
      parent,
      children: [],
      depth: parent ? parent.depth + 1 : 0,
      start: 0,
      size: 1,
    };
    branches.push(branch);
    parent?.children.push(branch);
  }
  for (const { children, cost, own, start, size } of branches.slice(focus)) {
    // Costs of both signs cancel, and then the parts are larger than the whole.
    const parts = children.reduce((sum, child) => sum + magnitude(child.cost), magnitude(own));
    let next = start;
    for (const child of children) {
      child.start = next;
      child.size = (size * magnitude(child.cost)) / Math.max(parts, magnitude(cost));
      next += child.size;
    }
  }
  return branches;
}

export function isEmpty({ nodes }: Tree): boolean {
  return nodes.length === 1 && !magnitude(nodes[0]?.cost);
}

export function NoCost({ of }: { of: string }): JSX.Element {
  const [event] = useShownEvents();
  return <Empty why={`${of} has no cost in ${event?.name}.`}>Choose another event above.</Empty>;
}

export function open(branch: Branch | undefined): void {
  if (branch?.name.key) select(branch.name.key);
}

/** Inlined code lies in the object of the function that holds it. */
export function objectOf(branch: Branch): string | undefined {
  let host = branch;
  while (host.name.inlined && host.parent) host = host.parent;
  return host.name.object;
}

export function classesOf({ name, kind }: Branch): string {
  return `${kind.remainder || kind.merged ? " remainder" : ""}${name.inlined ? " inlined" : ""}${name.selected ? " chosen" : ""}${name.found ? " found" : ""}${name.cause ? " cause" : ""}`;
}

interface Cursor {
  cursor: number;
  setCursor: (index: number) => void;
  arrows: Record<string, () => void>;
}

/** Among `branches`, which are those that are drawn. It starts again when they change. */
export function useTreeCursor(branches: Branch[], usual: number): Cursor {
  const [state, setState] = useState({ branches, index: usual });
  const cursor = state.branches === branches ? state.index : usual;
  const setCursor = (index: number): void => setState({ branches, index });
  const here = branches.find(({ index }) => index === cursor);
  const move = (find: () => Branch | undefined) => (): void => setCursor(find()?.index ?? cursor);
  const isLevel = (other: Branch): boolean => other.depth === here?.depth;
  return {
    cursor,
    setCursor,
    arrows: {
      ArrowUp: move(() => here?.parent),
      ArrowDown: move(() => branches.find(({ parent }) => parent === here)),
      ArrowLeft: move(() => branches.findLast((other) => isLevel(other) && other.index < cursor)),
      ArrowRight: move(() => branches.find((other) => isLevel(other) && other.index > cursor)),
    },
  };
}

export function describe(branch: Branch | undefined, direction: Direction): JSX.Element | null {
  if (!branch) return null;
  const own = direction === "callees" ? "Self" : "With no caller";
  return (
    <Facts name={branch.name} costs={{ "On this path": branch.cost, [own]: branch.own }}>
      {explain(branch.kind) && <div>{explain(branch.kind)}</div>}
    </Facts>
  );
}
