// What the routes "source" and "code" answer.
import type { Cost, Exact, Name, Row } from "../../api";

/** Ids of lines and inlined calls, from the outermost in, with dots between them. */
export type Path = string;

export interface ListedRow {
  id: string;
  kind: string;
  self?: Cost;
  inclusive?: Cost;
  /** From 1 to 100, for the hottest row. */
  heat?: number;
  /** For each level of loops, whether one begins (/), goes on (|), ends (\) or does both ([). */
  brackets?: string;
  /** The loop that begins here. */
  heads?: Row;
}

export interface Outline {
  /** Of the selection that this is the answer for. */
  key: string;
  /** The row that the request named. */
  cursor?: number;
  /** Rows, from the hottest down. */
  hot: number[];
  /** The heat of equal parts of the listing. */
  strip: number[];
  bracket_levels: number;
}

interface Placed extends ListedRow {
  depth?: number;
  parent?: string;
  /** How many of the line's calls are not listed. It is on the last that is, or else on the line. */
  more?: number;
  /** Inlined code shows its lines, and a line all of its calls. */
  unfolded?: true;
}

export interface LineRow extends Placed {
  kind: "line";
  line?: number;
  excerpt?: number;
}

export type CallRow = Placed &
  Row & {
    kind: "call" | "inlined";
  };

export type SourceRow =
  | LineRow
  | CallRow
  | (Placed & { kind: "file"; file: string })
  | (Placed & { kind: "gap"; left_out: number });

export interface Excerpt {
  file: string;
  missing?: true;
  too_short?: true;
  newer?: true;
  /** The number of the first of `lines`. */
  first: number;
  lines: string[];
}

export interface SourceAnswer extends Outline {
  rows: SourceRow[];
  excerpts: Excerpt[];
  has_addresses?: true;
}

export interface Jump {
  to?: string;
  taken?: Exact;
  executed?: Exact;
  /** The id of the row that it leads to, and that row's path. */
  target?: string;
  path?: Path;
}

export interface CodeRow extends ListedRow {
  kind: "instruction" | "call" | "jump" | "function" | "gap";
  path?: Path;
  marked?: true;
  address?: string;
  text?: string;
  idle?: true;
  file?: string;
  line?: number;
  source?: string;
  /** The inlined function that the line is in. */
  within?: Name;
  function?: Name;
  call?: Row;
  jump?: Jump;
}

export interface Arrow {
  from: number;
  to: number;
  /** From 1, nearest the code; 0 if it has none. */
  lane: number;
  /** From 0, if never taken, to 100 for the most taken. */
  weight: number;
}

export interface CodeAnswer extends Outline {
  total: number;
  offset: number;
  rows: CodeRow[];
  lanes: number;
  arrows: Arrow[];
  followed?: number;
  warning?: string;
}
