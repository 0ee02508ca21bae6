// The answers that several views share, as src/api writes them. What is false or empty is absent.
// All arithmetic on costs is done there; the viewer only draws.

/** An exact decimal number, as text because it may need 64 bits. */
export type Exact = string;

export interface Figure {
  /** Absent for a ratio whose divisor is zero. */
  value?: Exact;
  /** A time or a size, rounded and with its unit. */
  text?: string;
  /** Of the total or of the selection, as asked. Absent for a ratio, or if that whole is zero. */
  percent?: number;
  estimate?: true;
  /** How far chance may have moved it, where it rests on few samples. */
  error?: Figure;
  /** In a comparison the figure is the change between these two, and its share is of the base. */
  base?: Figure;
  new?: Figure;
  /** Sampling alone may explain the change. */
  noise?: true;
}

/** In nanoseconds from the start of the recording. It holds its start, and not its end. */
export type Stretch = [number, number];

export type State =
  "running" | "sampled" | "call" | "runnable" | "lock" | "io" | "child" | "sleep" | "waiting";

/** In the chosen event, and in the second one if there is one. */
export type Cost = [Figure, Figure?];

export interface Name {
  /** What to select in order to go there. Absent for what is no function. */
  key?: string;
  name: string;
  full_name?: string;
  object?: string;
  file?: string;
  line?: number;
  inlined?: true;
  selected?: true;
  /** For a frame that stands for a cause of waiting. */
  cause?: State;
}

export interface Stack {
  /** The innermost first. */
  frames: (Name & { own?: true })[];
  more?: number;
}

/** A stack, and where it stands as its owner would say it. */
export interface Whereabouts extends Stack {
  place?: Name;
  callee?: string;
  state?: State;
}

export interface Row extends Name {
  /** Absent for a row of calls. */
  self?: Cost;
  inclusive: Cost;
  /** In a comparison these are the new profile's. A function has the base's too. */
  calls?: Exact;
  base_calls?: Exact;
  recursive_calls?: Exact;
  /** Some of these calls found the callee on the stack, whether or not they were counted. */
  recursive?: true;
  per_call?: Exact;
  per_call_text?: string;
  /** These two are for rows of data. The size is in words. */
  kind?: string;
  size?: string;
  loop?: Loop;
  site?: Site;
}

/** A line that allocates. Its blocks' mean size and their life are in words. */
interface Site {
  allocations?: Figure;
  peak_bytes?: Figure;
  leaked_bytes?: Figure;
  size?: string;
  life?: string;
}

/** The row's name, file and line are the user's, also for a loop that was inlined from a library. */
export interface Loop {
  depth: number;
  /** In an outline, how many of its loops hold this one. */
  level: number;
  first_line: number;
  last_line: number;
  entries: Exact;
  iterations: Exact;
  trips?: Exact;
  /** Absent if it is unknown. */
  vector_percent?: Exact;
  irreducible?: true;
  /** The function whose machine code it is in. */
  host: string;
  source?: string;
  /** The address of its header, and the id of that row of machine code. */
  header?: string;
  header_id?: string;
  inlined_from?: Name;
}

export interface Page {
  total: number;
  /** The list goes on beyond `total`. */
  is_partial?: boolean;
  offset: number;
  /** The index of the selection's first row, on this page or not. */
  selected?: number;
  rows: Row[];
}

export interface Subject extends Row {
  key: string;
  self: Cost;
  absent?: "hidden" | "other_times" | "other_threads" | "no_cost";
  events: { name: string; self: Figure; inclusive: Figure }[];
}

export interface ProfileEvent {
  name: string;
  unit?: string;
  description?: string;
  formula?: string;
  ratio?: true;
  /** By a `formula` argument, not by the file. */
  defined_here?: true;
  /** It is shown unless another is asked for. */
  usual?: true;
  total: Figure;
}

export interface Thread {
  id: number;
  number: number;
  system_id?: number;
  name?: string;
  part: number;
  process: number;
  dump: number;
  command?: string;
  description?: string;
  rank?: number;
  host?: string;
  cut_short?: true;
  cost: Cost;
}

export interface ProfileObject {
  path: string;
  debug_advice?: string;
  program?: true;
  system?: true;
  self: Cost;
}

export interface Profile {
  title: string;
  /** The title of the profile that this one is compared with. */
  base?: string;
  command?: string;
  creator?: string;
  recorded_s?: number;
  method?: string;
  processors?: number;
  duration_ns?: number;
  /** The part of the time that is chosen. */
  range?: Stretch;
  is_sampled?: true;
  has_waits?: true;
  has_frames?: true;
  has_locks?: true;
  has_timed_costs?: true;
  has_calls?: true;
  has_call_counts?: true;
  has_jumps?: true;
  has_inlines?: true;
  has_whole_stacks?: true;
  lacks_lines?: true;
  has_data?: true;
  has_heap?: true;
  has_sizes?: true;
  has_stacks?: true;
  has_cycles?: true;
  events: ProfileEvent[];
  threads: Thread[];
  objects: ProfileObject[];
  warnings: string[];
}
