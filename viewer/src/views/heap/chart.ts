// The answer of the heap route, and its sizes and times as people read them.
import type { Exact, Name } from "../../api";
import { PALETTE } from "../../colours";
import { brief, grouped } from "../../text";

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
  allocations?: Exact;
}

export interface Chart {
  part: number;
  clock: "ns" | "instructions" | "bytes";
  peak: number;
  holders: Name[];
  moments: Moment[];
}

/** One layer of the picture. */
export interface Band {
  name: Name;
  colour: string;
  bytes: (moment: Moment) => Exact | undefined;
  /** It is a share of the live bytes. */
  isHeld?: boolean;
}

/** From the bottom up. Those that are empty throughout are left out. */
export function bandsOf({ holders, moments }: Chart): Band[] {
  const bands: Band[] = [...holders, { name: holders.length ? "Others" : "Heap" }].map(
    (name, index) => ({
      name,
      colour: (index < holders.length && PALETTE[index]) || "var(--faint)",
      bytes: (moment) => moment.bands[index],
      isHeld: true,
    }),
  );
  bands.push(
    {
      name: { name: "Allocator's overhead" },
      colour: "var(--line-strong)",
      bytes: (at) => at.overhead,
    },
    { name: { name: "Stacks" }, colour: "var(--stacks)", bytes: (at) => at.stacks },
  );
  return bands.filter(({ bytes }) => moments.some((moment) => Number(bytes(moment) ?? 0)));
}

const SIZE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

const rounded = (number: number): string =>
  grouped(`${Number(number.toPrecision(number < 1000 ? 3 : 4))}`);

/** The largest of the binary units that fits. */
export function sizeUnit(bytes: number): number {
  return 1024 ** Math.floor(Math.log2(Math.max(1, bytes)) / 10);
}

export function sizeText(bytes: Exact | number = 0): string {
  const unit = sizeUnit(Number(bytes));
  return `${rounded(Number(bytes) / unit)} ${SIZE_UNITS[Math.round(Math.log2(unit) / 10)]}`;
}

export function timeText(clock: Chart["clock"], time: Exact | number): string {
  const number = Number(time);
  if (clock === "bytes") return sizeText(number);
  if (clock === "instructions") return brief(`${time}`);
  return number < 1e9 ? `${rounded(number / 1e6)} ms` : `${rounded(number / 1e9)} s`;
}

export const CLOCK_WORDS = { ns: "", instructions: " instructions", bytes: " allocated and freed" };
