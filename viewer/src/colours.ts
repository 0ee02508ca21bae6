// A function has the colour of its object in every view, and a cause of waiting that of its state.
import type { Name, ProfileObject } from "./api";
import { STATES } from "./states";

// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
export const PALETTE = [
  "#e69f00",
  "#56b4e9",
  "#009e73",
  "#cc79a7",
  "#f0e442",
  "#0072b2",
  "#d55e00",
];
const OTHER = "#999999";

/** The object of the frames that stand for no code. */
export const STATES_OBJECT = "[states]";

export type Coloured = Pick<Name, "object" | "cause">;

/** The user's own objects come first, so their code is always the warm one. */
export function objectColours(objects: ProfileObject[]): (name: Coloured) => string {
  const ranked = [...objects].sort((a, b) => Number(!!a.system) - Number(!!b.system));
  const paths = ranked.map(({ path }) => path).filter((path) => path !== STATES_OBJECT);
  // Where no file is named, as in folded stacks, the user's code is what has no object.
  if (paths.every((path) => path.startsWith("["))) paths.unshift("");
  const colours = new Map(paths.map((path, rank) => [path, PALETTE[rank]]));
  return ({ object, cause }) =>
    cause ? STATES[cause].colour : (colours.get(object ?? "") ?? OTHER);
}
