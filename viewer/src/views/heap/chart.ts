// The answer of the heap route, and its times as people read them.
import type { Exact, Name } from "../../api";
import { PALETTE } from "../../colours";
import { brief, rounded, sizeText } from "../../text";

export interface Moment {
  time: Exact;
  live: Exact;
  /** By holder, and then the rest. */
  bands: Exact[];
  /** The bands and `selected` are estimates. */
  estimate?: true;
  selected?: Exact;
  overhead?: Exact;
  stacks?: Exact;
  resident?: Exact;
  mapped?: Exact;
  /** These three are of the run so far. */
  most_mapped?: Exact;
  allocations?: Exact;
  temporaries?: Exact;
}

export interface Holder extends Name {
  id: number;
}

export interface Chart {
  part: number;
  clock: "ns" | "instructions" | "bytes";
  peak: number;
  holders: Holder[];
  moments: Moment[];
}

/** One layer or line of the picture. */
interface Band {
  name: Name;
  colour: string;
  /** `index` is the moment's. */
  amount: (moment: Moment, index: number) => Exact | undefined;
  /** It is a share of the live bytes. */
  isHeld?: boolean;
}

/** What is drawn: the live bytes as layers, or other figures as lines. */
export interface Series {
  bands: Band[];
  isStacked: boolean;
  isOfBytes: boolean;
}

/** From the bottom up. */
function liveBands({ holders }: Chart): Band[] {
  const bands: Band[] = [...holders, { name: holders.length ? "Others" : "Heap" }].map(
    (name, index) => ({
      name,
      colour: (index < holders.length && PALETTE[index]) || "var(--faint)",
      amount: (moment) => moment.bands[index],
      isHeld: true,
    }),
  );
  bands.push(
    {
      name: { name: "Allocator's overhead" },
      colour: "var(--line-strong)",
      amount: (at) => at.overhead,
    },
    { name: { name: "Stacks" }, colour: "var(--stacks)", amount: (at) => at.stacks },
  );
  return bands;
}

function line(name: string, colour: number, amount: Band["amount"]): Band {
  return { name: { name }, colour: PALETTE[colour] ?? "", amount };
}

/** A mapping may come and go between two moments, and then only its height is known. */
function mappedAt(moments: Moment[], index: number): Exact | undefined {
  const [here, next] = [moments[index], moments[index + 1]];
  const isBrief =
    next && next.most_mapped !== here?.most_mapped && next.most_mapped !== next.mapped;
  return isBrief ? next.most_mapped : here?.mapped;
}

type Plotted = "live" | "allocations" | "memory";

/** Bands that are empty throughout are left out. */
export function seriesOf(chart: Chart, plotted: Plotted): Series {
  const { moments } = chart;
  const bands = {
    live: liveBands(chart),
    allocations: [
      line("Allocations so far", 0, (at) => at.allocations),
      line("Temporaries so far", 1, (at) => at.temporaries),
    ],
    memory: [
      line("Heap", 0, (at) => at.live),
      line("Resident, less files", 1, (at) => at.resident),
      line("Anonymous mappings", 2, (_, index) => mappedAt(moments, index)),
    ],
  }[plotted];
  return {
    bands: bands.filter(({ amount }) =>
      moments.some((at, index) => Number(amount(at, index) ?? 0)),
    ),
    isStacked: plotted === "live",
    isOfBytes: plotted !== "allocations",
  };
}

export function clockText(clock: Chart["clock"], time: Exact | number): string {
  const number = Number(time);
  if (clock === "bytes") return sizeText(number);
  if (clock === "instructions") return brief(`${time}`);
  return number < 1e9 ? `${rounded(number / 1e6)} ms` : `${rounded(number / 1e9)} s`;
}

export const CLOCK_WORDS = { ns: "", instructions: " instructions", bytes: " allocated and freed" };
