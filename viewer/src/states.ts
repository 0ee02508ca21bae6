// What a thread can be doing. A state has one colour, in the timeline and in every other view.
import type { State } from "./api";

export const STATES: Record<State, { label: string; colour: string }> = {
  running: { label: "Running", colour: "#009e73" },
  sampled: { label: "Sampled", colour: "#009e73" },
  call: { label: "In a call", colour: "#e69f00" },
  runnable: { label: "Runnable", colour: "#e3cf2b" },
  lock: { label: "Lock", colour: "#d55e00" },
  io: { label: "I/O", colour: "#a468d8" },
  child: { label: "Child", colour: "#b9a58a" },
  sleep: { label: "Sleep", colour: "#9dbbe8" },
  waiting: { label: "Waiting", colour: "#a4abb6" },
};

/** For a link to a line that waited, which may have no cost in CPU time. */
export const WITH_WAITS = { event: "wall_ns" };

export const STATE_HINTS: Record<State, string> = {
  running: "On a processor",
  sampled: "A sample was taken",
  call: "In a traced call. The deeper it is, the higher it is drawn.",
  runnable: "Ready to run, and waiting only for a processor",
  lock: "Waiting for a lock or a condition",
  io: "Waiting for a file, a pipe or the network",
  child: "Waiting for a process or a thread to end",
  sleep: "Sleeping for a set time",
  waiting: "Waiting, for a cause that is not known",
};
