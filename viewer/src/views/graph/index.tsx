// The calls around the selection.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { go, useAddress, useChoice } from "../../address";
import { useProfile } from "../../context";
import { type Option, Segments, Select } from "../../parts/controls";
import { Failure, NoCalls } from "../../parts/Empty";
import { useSize } from "../../parts/size";
import { useQuery } from "../../query";
import { countText } from "../../text";
import { type Graph, useLayout } from "./layout";
import { Stage } from "./Stage";
import "./graph.css";

const DEPTHS: Option<string>[] = [
  ...["0", "1", "2", "3", "5", "10"].map((value) => ({ value, label: value })),
  { value: "1000000", label: "all" },
];
const SHARES: Option<string>[] = ["0", "0.1", "0.5", "1", "2", "5", "10", "20"].map((value) => ({
  value,
  label: `${value}%`,
}));

/** By their names in the address, which are the route's too. */
const SETTINGS = {
  caller_depth: {
    label: "Callers",
    usual: "2",
    options: DEPTHS,
    hint: "How many calls up from the selection to go",
  },
  callee_depth: {
    label: "Callees",
    usual: "2",
    options: DEPTHS,
    hint: "How many calls down from the selection to go",
  },
  least_node: {
    label: "Least function",
    usual: "2",
    options: SHARES,
    hint: "Leave out the functions with less than this part of the selection's cost",
  },
  least_edge: {
    label: "Least call",
    usual: "1",
    options: SHARES,
    hint: "Leave out the calls with less than this part of the selection's cost, unless a function hangs by one",
  },
};

const LAYOUTS = [
  { value: "across", label: "→", hint: "Callers on the left" },
  { value: "down", label: "↓", hint: "Callers at the top" },
] as const;

function Omissions({ graph }: { graph: Graph }): JSX.Element | null {
  const counts = [
    graph.nodes_left_out && countText(graph.nodes_left_out, "function"),
    graph.edges_left_out && countText(graph.edges_left_out, "call"),
  ].filter(Boolean);
  if (!counts.length) return null;
  return (
    <p class="caution">
      Only the costliest fit. Left out: {counts.join(" and ")}. Raise the least cost, or go to a
      function nearer to them.
    </p>
  );
}

function GraphView(): JSX.Element {
  const address = useAddress();
  const settings = Object.entries(SETTINGS).map(([name, setting]) => ({
    ...setting,
    name,
    value: address.get(name) ?? setting.usual,
  }));
  const [direction, setDirection] = useChoice("graph", ["across", "down"]);
  const query = useQuery<Graph>(
    "graph",
    Object.fromEntries(settings.map(({ name, value }) => [name, value])),
  );
  const { layout, error = query.error } = useLayout(query.answer, direction === "across");
  const element = useRef<HTMLDivElement>(null);
  const room = useSize(element);
  return (
    <>
      <div class="bar">
        {settings.map(({ name, usual, ...setting }) => (
          <Select
            key={name}
            isLabelled
            {...setting}
            onChange={(value) => go({ [name]: value === usual ? "" : value })}
          />
        ))}
        <Segments label="Layout" options={LAYOUTS} value={direction} onChange={setDirection} />
        <span
          class="grow clipped quiet"
          title="A function shows its part of the selection's inclusive cost. A call shows its count, is as thick as its cost, and is dashed where it recurses."
        >
          Costs are parts of the selection's.
        </span>
      </div>
      {layout && <Omissions graph={layout.graph} />}
      <div ref={element} class="pane graph-room">
        {error ? (
          <Failure error={error} />
        ) : (
          layout && room && <Stage layout={layout} room={room} />
        )}
      </div>
    </>
  );
}

export const CallGraph = (): JSX.Element => (useProfile().has_calls ? <GraphView /> : <NoCalls />);
