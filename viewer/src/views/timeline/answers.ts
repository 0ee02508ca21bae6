// The answers of the timeline's routes.
import type { Changes } from "../../address";
import type { Stack, State, Stretch } from "../../api";
import { baseName, grouped, sizeText, timeText } from "../../text";

export interface Lane {
  kind: "all" | "process" | "thread" | "counter" | "frames";
  part?: number;
  /** These two are for a process, and for a thread that is its only one. */
  process?: number;
  rank?: number;
  command?: string;
  thread?: number;
  number?: number;
  name?: string;
  series?: string;
  unit?: string;
  is_of_machine?: true;
  highest?: string;
  /** How many threads a sum's full height stands for. */
  peak?: number;
  life?: Stretch;
  /** A digit in base 36 for each column, stacked in this order. */
  levels: Partial<Record<State | "counter" | "timely" | "late", string>>;
}

export interface Lanes {
  total: number;
  offset: number;
  window: Stretch;
  states: State[];
  rows: Lane[];
}

export interface Activity extends Partial<Stack> {
  states: Partial<Record<State, number>>;
  lasts?: string;
  value?: string;
  /** The number and the time of the longest frame there. */
  frame?: number;
  range?: Stretch;
}

export const LEVELS = 32;

/** The timeline is of the whole profile, so no choice has it asked for again. */
export function within([start, end]: Stretch): Changes {
  const unchosen = ["from", "until", "thread", "hide", "hide_system", "cycles", "formula"];
  const unshown = ["event", "second", "relative"];
  return {
    ...Object.fromEntries([...unchosen, ...unshown].map((name) => [name, ""])),
    select: "f0",
    start: `${start}ns`,
    end: `${end}ns`,
  };
}

export function laneName(lane: Lane): string {
  const program = baseName(lane.command?.split(" ")[0] ?? "");
  if (lane.kind === "all") return "Busy threads";
  if (lane.kind === "frames") return `Frames: ${lane.name}`;
  if (lane.kind === "counter") return [lane.name, lane.series].filter(Boolean).join(": ");
  if (lane.process === undefined)
    return (lane.name ? [lane.number, lane.name] : ["Thread", lane.number])
      .filter(Boolean)
      .join(" ");
  if (lane.rank !== undefined) return `Rank ${lane.rank}: ${program}`;
  return [program || lane.name || "Process", lane.process].filter(Boolean).join(" ");
}

export function levelText(level: string, { unit }: Lane): string {
  if (unit === "ns") return timeText(Number(level), Number(level) / 100);
  return unit === "bytes" ? sizeText(level) : [grouped(level), unit].join(" ").trim();
}
