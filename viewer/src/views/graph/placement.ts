// What the page and the worker that lays graphs out say to each other.
import type { Size } from "../../parts/size";

export interface Point {
  x: number;
  y: number;
}

export interface Sketch {
  isAcross: boolean;
  nodes: Size[];
  /** The size is the label's. A heavier edge is kept straighter. */
  edges: (Size & { caller: number; callee: number; weight: number })[];
}

/** Nodes and labels are placed by their centres. */
export interface Placement extends Size {
  nodes: (Point & Size)[];
  edges: (Point & { points: Point[] })[];
}
