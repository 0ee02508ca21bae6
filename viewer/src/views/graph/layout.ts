// Turns the answer of the graph route into a drawing's labels and places.

import script from "worker:./worker";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAddress } from "../../address";
import type { Cost, Exact, Figure, Name, Row } from "../../api";
import { sizeOf } from "../../change";
import { useManner } from "../../manner";
import { messageOf, whileBusy } from "../../query";
import { grouped } from "../../text";
import type { Placement, Sketch } from "./placement";

export interface GraphNode extends Row {
  /** Both are absent for the selection, which is the first. */
  side?: "caller" | "callee";
  overall?: Cost;
  calls_to_itself?: Exact;
}

interface GraphEdge {
  caller: number;
  callee: number;
  cost?: Cost;
  calls?: Exact;
  recursive?: true;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
  nodes_left_out: number;
  edges_left_out: number;
}

interface Labels {
  nodes: { name: string; figure: string; note: string }[];
  edges: string[];
}

export interface Layout {
  graph: Graph;
  labels: Labels;
  placement: Placement;
}

const NODE_HEIGHT = 38;
export const NODE_PADDING = 8;
export const LABEL_HEIGHT = 14;
const LONGEST_NAME = 30;
const LONGEST_FULL_NAME = 70;

let worker: Worker | undefined;
const waiting: ((reply: Placement | string) => void)[] = [];

/** Starting it takes a while, which can pass while the graph is fetched. */
function startWorker(): Worker {
  if (!worker) {
    worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
    worker.addEventListener("message", ({ data }) => waiting.shift()?.(data));
    worker.addEventListener("error", () => waiting.shift()?.("The layout could not be started."));
  }
  return worker;
}

function place(sketch: Sketch): Promise<Placement> {
  startWorker().postMessage(sketch);
  return new Promise((resolve, reject) => {
    waiting.push((reply) => (typeof reply === "string" ? reject(reply) : resolve(reply)));
  });
}

function rulerOf(font: string): OffscreenCanvasRenderingContext2D {
  const ruler = new OffscreenCanvas(0, 0).getContext("2d") as OffscreenCanvasRenderingContext2D;
  ruler.font = `${font} system-ui, sans-serif`;
  return ruler;
}

/** The fonts are those of graph.css. */
const RULERS = { chosen: rulerOf("600 12px"), name: rulerOf("12px"), small: rulerOf("11px") };

export function textWidth(text: string, font: keyof typeof RULERS): number {
  return Math.ceil(RULERS[font].measureText(text).width);
}

/** The end of a name tells it from its neighbours more often than the start does. */
function shortened(name: string, longest: number): string {
  const letters = [...name];
  if (letters.length <= longest) return name;
  const head = Math.floor(longest / 3);
  return `${letters.slice(0, head).join("")}…${letters.slice(head + 1 - longest).join("")}`;
}

/** A cost's size beside the selection's, from 0 to 1. */
export function shareOf(graph: Graph, cost: Cost | undefined): number {
  return Math.min(1, sizeOf(cost?.[0]) / sizeOf(graph.nodes[0]?.inclusive[0])) || 0;
}

function sketchOf(graph: Graph, labels: Labels, isAcross: boolean): Sketch {
  return {
    isAcross,
    nodes: labels.nodes.map(({ name, figure, note }, index) => ({
      width:
        2 * NODE_PADDING +
        Math.max(
          textWidth(name, index ? "name" : "chosen"),
          textWidth(`${figure}   ${note}`, "small"),
        ),
      height: NODE_HEIGHT,
    })),
    edges: graph.edges.map(({ caller, callee, cost }, index) => ({
      caller,
      callee,
      weight: 1 + Math.round(4 * shareOf(graph, cost)),
      width: textWidth(labels.edges[index] ?? "", "small") + 4,
      height: LABEL_HEIGHT,
    })),
  };
}

function labelsOf(
  graph: Graph,
  nameText: (name: Name) => string,
  figureText: (figure: Figure) => string,
): Labels {
  return {
    nodes: graph.nodes.map((node) => ({
      name: nameText(node),
      figure: figureText(node.inclusive[0]),
      note: node.calls_to_itself
        ? `↻ ${grouped(node.calls_to_itself)}×`
        : node.inlined
          ? "inlined"
          : "",
    })),
    edges: graph.edges.map(({ calls, cost }) =>
      calls ? `${grouped(calls)}×` : cost ? figureText(cost[0]) : "↻",
    ),
  };
}

/** The latest layout stays until the next is ready, and only one is under way at a time. */
export function useLayout(
  graph: Graph | undefined,
  isAcross: boolean,
): { layout?: Layout; error?: string } {
  const address = useAddress();
  const { nameText, figureText } = useManner();
  const longest = address.has("full_names") ? LONGEST_FULL_NAME : LONGEST_NAME;
  const style = `${isAcross} ${longest} ${address.get("numbers")}`;
  const [done, setDone] = useState<{
    graph?: Graph;
    style?: string;
    layout?: Layout;
    error?: string;
  }>({});
  const isPlacing = useRef(false);
  useLayoutEffect(() => {
    startWorker();
    if (!graph || isPlacing.current || (done.graph === graph && done.style === style)) return;
    isPlacing.current = true;
    const labels = labelsOf(graph, (name) => shortened(nameText(name), longest), figureText);
    void whileBusy(place(sketchOf(graph, labels, isAcross)))
      .then(
        (placement) => ({ layout: { graph, labels, placement } }),
        (failure: unknown) => ({ error: messageOf(failure) }),
      )
      .then((result) => {
        isPlacing.current = false;
        setDone({ graph, style, ...result });
      });
  });
  return done;
}
