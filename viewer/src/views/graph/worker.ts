// Lays graphs out, away from the page's thread. It answers in the order in which it was asked.
import dagre from "@dagrejs/dagre";
import type { Placement, Sketch } from "./placement";

const MARGIN = 12;

function place({ isAcross, nodes, edges }: Sketch): Placement {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({
    rankdir: isAcross ? "LR" : "TB",
    ranker: "tight-tree",
    nodesep: isAcross ? 8 : 14,
    edgesep: isAcross ? 6 : 10,
    ranksep: isAcross ? 30 : 26,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (const [index, size] of nodes.entries()) graph.setNode(`${index}`, size);
  for (const edge of edges)
    graph.setEdge(`${edge.caller}`, `${edge.callee}`, { ...edge, labelpos: "c" });
  dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    nodes: nodes.map((_, index) => graph.node(`${index}`)),
    edges: edges.map(({ caller, callee }) => {
      const { points, x, y } = graph.edge(`${caller}`, `${callee}`);
      return { points, x, y };
    }),
  };
}

addEventListener("message", ({ data }: MessageEvent<Sketch>) => {
  try {
    postMessage(place(data));
  } catch (failure) {
    postMessage(String(failure));
  }
});
