// The whole graph in small, with the part in sight. Pressing or dragging in it goes there.
import type { JSX } from "preact";
import type { Size } from "../../parts/size";
import type { Placement, Point } from "./placement";

const LARGEST = { width: 150, height: 110 };

interface Props {
  placement: Placement;
  sight: Point & Size;
  onMove: (centre: Point) => void;
}

export function Overview({ placement, sight, onMove }: Props): JSX.Element | null {
  const { width, height, nodes, edges } = placement;
  const overflows = [
    sight.x,
    sight.y,
    width - sight.x - sight.width,
    height - sight.y - sight.height,
  ];
  if (Math.max(...overflows) < 1) return null;
  const scale = Math.min(LARGEST.width / width, LARGEST.height / height);

  function follow(event: JSX.TargetedPointerEvent<SVGSVGElement>): void {
    if (!event.buttons) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const { left, top } = event.currentTarget.getBoundingClientRect();
    onMove({ x: (event.clientX - left) / scale, y: (event.clientY - top) / scale });
  }

  return (
    <svg
      class="overview"
      role="img"
      aria-label="Overview"
      width={width * scale}
      height={height * scale}
      viewBox={`0 0 ${width} ${height}`}
      onPointerDown={follow}
      onPointerMove={follow}
    >
      <path
        d={edges
          .map(({ points }) => `M${points.map(({ x, y }) => `${x},${y}`).join("L")}`)
          .join("")}
      />
      {nodes.map((node, index) => (
        <rect
          key={index}
          class={index ? undefined : "chosen"}
          x={node.x - node.width / 2}
          y={node.y - node.height / 2}
          width={node.width}
          height={node.height}
        />
      ))}
      <rect class="sight" {...sight} />
    </svg>
  );
}
