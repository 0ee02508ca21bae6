// Which part of a drawing is in sight. A camera is the point at the middle, and a scale.

import type { Size } from "../../parts/size";
import type { Placement, Point } from "./placement";

export interface Camera extends Point {
  scale: number;
}

const LEAST_LEGIBLE = 0.75;
const AROUND = 240;
const SMALLEST = 0.05;
const LARGEST = 3;

const within = (value: number, least: number, most: number): number =>
  Math.max(least, Math.min(most, value));

export function fitted({ width, height }: Size, room: Size): Camera {
  const scale = within(Math.min(room.width / width, room.height / height), SMALLEST, 1);
  return { x: width / 2, y: height / 2, scale };
}

/** All of it if that can be read, and otherwise the selection and the busiest side. */
export function firstSight(placement: Placement, room: Size): Camera {
  const scale = Math.max(LEAST_LEGIBLE, fitted(placement, room).scale);
  const centre = (wanted: number, extent: number, sight: number): number =>
    extent <= sight ? extent / 2 : within(wanted, sight / 2, extent - sight / 2);
  const { nodes } = placement;
  const mean = (axis: "x" | "y"): number =>
    nodes.reduce((sum, node) => sum + node[axis], 0) / nodes.length;
  const selection = nodes[0] as Point & Size;
  const surroundings = {
    ...selection,
    width: selection.width + AROUND,
    height: selection.height + AROUND,
  };
  const { x, y } = revealing({ x: mean("x"), y: mean("y"), scale }, surroundings, room);
  return {
    x: centre(x, placement.width, room.width / scale),
    y: centre(y, placement.height, room.height / scale),
    scale,
  };
}

/** `fixed` is the point that stays where it is, in pixels from the middle. */
export function zoomed(camera: Camera, factor: number, fixed: Point = { x: 0, y: 0 }): Camera {
  const scale = within(camera.scale * factor, SMALLEST, LARGEST);
  const shift = 1 / camera.scale - 1 / scale;
  return { x: camera.x + fixed.x * shift, y: camera.y + fixed.y * shift, scale };
}

/** What is in sight, by its top left corner. */
export function sightOf({ x, y, scale }: Camera, room: Size): Point & Size {
  const [width, height] = [room.width / scale, room.height / scale];
  return { x: x - width / 2, y: y - height / 2, width, height };
}

/** Moves no more than is needed to see a box, which is given by its centre. */
export function revealing(camera: Camera, box: Point & Size, room: Size): Camera {
  const { width, height } = sightOf(camera, room);
  const slack = (sight: number, extent: number): number => Math.max(0, (sight - extent) / 2 - 12);
  const [across, down] = [slack(width, box.width), slack(height, box.height)];
  return {
    x: within(camera.x, box.x - across, box.x + across),
    y: within(camera.y, box.y - down, box.y + down),
    scale: camera.scale,
  };
}

/** The index of the nearest point in a direction, with straight ahead preferred. */
export function nearestTowards(points: Point[], from: number, way: Point): number {
  const ASIDE_PENALTY = 2.5;
  const { x = 0, y = 0 } = points[from] ?? {};
  const distances = points.map((point) => {
    const ahead = (point.x - x) * way.x + (point.y - y) * way.y;
    const aside = Math.abs((point.x - x) * way.y - (point.y - y) * way.x);
    return ahead > 1 ? ahead + ASIDE_PENALTY * aside : Infinity;
  });
  const least = Math.min(...distances);
  return least === Infinity ? from : distances.indexOf(least);
}
