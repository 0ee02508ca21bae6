// A call graph that can be panned, zoomed and walked.
import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { select } from "../../address";
import type { Size } from "../../parts/size";
import { countText } from "../../text";
import { Facts } from "../picture/Facts";
import { Picture } from "../picture/Picture";
import {
  type Camera,
  firstSight,
  fitted,
  nearestTowards,
  revealing,
  sightOf,
  zoomed,
} from "./camera";
import { Drawing } from "./Drawing";
import { saveDrawing } from "./export";
import type { Graph, GraphNode, Layout } from "./layout";
import { Overview } from "./Overview";
import type { Point } from "./placement";

const ZOOM_STEP = 1.25;
const WHEEL_PIXELS_PER_STEP = 100;

function describeNode(node: GraphNode): JSX.Element {
  const costs = {
    none: { Inclusive: node.inclusive, Self: node.self },
    caller: { "The selection under it": node.inclusive, "Inclusive in all": node.overall },
    callee: {
      "Under the selection": node.inclusive,
      "Self, of that": node.self,
      "Inclusive in all": node.overall,
    },
  }[node.side ?? "none"];
  return (
    <Facts name={node} costs={costs}>
      {node.calls_to_itself && <div>↻ {countText(node.calls_to_itself, "call")} to itself</div>}
    </Facts>
  );
}

function describe({ nodes, edges }: Graph, item: number): JSX.Element | undefined {
  const edge = edges[item - nodes.length];
  const node = nodes[edge ? edge.caller : item];
  if (!node || !edge) return node && describeNode(node);
  return (
    <Facts name={node} callee={nodes[edge.callee]} costs={{ "Of the selection": edge.cost }}>
      {edge.calls && <div>{countText(edge.calls, "call")} in the whole profile</div>}
      {edge.recursive && <div>↻ Recursion: such calls count as part of the outer one.</div>}
    </Facts>
  );
}

export function Stage({ layout, room }: { layout: Layout; room: Size }): JSX.Element {
  const { graph, placement } = layout;
  const svg = useRef<SVGSVGElement>(null);
  const grip = useRef<Point>();
  const drawing = useMemo(() => <Drawing layout={layout} />, [layout]);
  const [state, setState] = useState<{ layout?: Layout; camera?: Camera; cursor?: number }>({});
  const own = state.layout === layout ? state : {};
  const { camera = firstSight(placement, room), cursor = 0 } = own;
  const look = (next: Camera): void => setState({ layout, cursor, camera: next });
  const zoomBy = (factor: number) => (): void => look(zoomed(camera, factor));
  const fit = (): void => look(fitted(placement, room));

  const step = (x: number, y: number) => (): void => {
    const next = nearestTowards(placement.nodes, cursor, { x, y });
    const box = placement.nodes[next];
    if (box) setState({ layout, cursor: next, camera: revealing(camera, box, room) });
  };

  function onWheel(event: JSX.TargetedWheelEvent<SVGSVGElement>): void {
    event.preventDefault();
    const { left, top } = event.currentTarget.getBoundingClientRect();
    const fixed = {
      x: event.clientX - left - room.width / 2,
      y: event.clientY - top - room.height / 2,
    };
    look(zoomed(camera, ZOOM_STEP ** (-event.deltaY / WHEEL_PIXELS_PER_STEP), fixed));
  }

  // A drag that starts on a node selects its text.
  function onPointerDown(event: JSX.TargetedPointerEvent<SVGSVGElement>): void {
    if (event.button || (event.target as Element).closest(".node")) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    grip.current = {
      x: camera.x + event.clientX / camera.scale,
      y: camera.y + event.clientY / camera.scale,
    };
  }

  function onPointerMove({ clientX, clientY }: PointerEvent): void {
    const { scale } = camera;
    if (grip.current)
      look({ x: grip.current.x - clientX / scale, y: grip.current.y - clientY / scale, scale });
  }

  function save(): void {
    const names = graph.nodes.map(({ name, full_name }) => full_name ?? name);
    if (svg.current?.firstElementChild)
      saveDrawing(svg.current.firstElementChild, placement, names);
  }

  const sight = sightOf(camera, room);
  return (
    <>
      <Picture
        label="Call graph"
        class="graph"
        cursor={cursor}
        describe={(item) => describe(graph, item)}
        onPick={(item) => graph.nodes[item] && setState({ ...own, layout, cursor: item })}
        onOpen={(item) => graph.nodes[item]?.key && select(graph.nodes[item].key)}
        keys={{
          ArrowLeft: step(-1, 0),
          ArrowRight: step(1, 0),
          ArrowUp: step(0, -1),
          ArrowDown: step(0, 1),
          "+": zoomBy(ZOOM_STEP),
          "=": zoomBy(ZOOM_STEP),
          "-": zoomBy(1 / ZOOM_STEP),
          Escape: fit,
        }}
      >
        <svg
          ref={svg}
          class="stage"
          role="presentation"
          viewBox={`${sight.x} ${sight.y} ${sight.width} ${sight.height}`}
          onWheel={onWheel}
          onPointerDown={onPointerDown}
          onPointerMove={onPointerMove}
          onLostPointerCapture={() => {
            grip.current = undefined;
          }}
        >
          {drawing}
        </svg>
      </Picture>
      <Overview
        placement={placement}
        sight={sight}
        onMove={(centre) => look({ ...camera, ...centre })}
      />
      <div class="segments graph-tools">
        <button
          type="button"
          aria-label="Zoom out"
          title="Zoom out (-)"
          onClick={zoomBy(1 / ZOOM_STEP)}
        >
          −
        </button>
        <button type="button" aria-label="Zoom in" title="Zoom in (+)" onClick={zoomBy(ZOOM_STEP)}>
          +
        </button>
        <button type="button" title="Show all of it (Escape)" onClick={fit}>
          Fit
        </button>
        <button type="button" title="Save all of it as a file" onClick={save}>
          Save SVG
        </button>
      </div>
    </>
  );
}
