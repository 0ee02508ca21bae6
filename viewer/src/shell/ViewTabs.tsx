// The table of views, and the tabs that choose among them.
import type { JSX } from "preact";
import { go, useAddress } from "../address";
import type { Profile } from "../api";
import { useSubject } from "../context";
import { type Option, Tabs } from "../parts/controls";
import { Empty } from "../parts/Empty";
import { AllCalls, DirectCalls } from "../views/Calls";
import { MachineCode, SideBySide, Source } from "../views/code";
import { Sources } from "../views/code/Sources";
import { Data } from "../views/Data";
import { Events } from "../views/Events";
import { Frames } from "../views/Frames";
import { FlameGraph } from "../views/flame";
import { Growth } from "../views/Growth";
import { CallGraph } from "../views/graph";
import { Heap } from "../views/heap";
import { Blocks } from "../views/heap/Blocks";
import { Sites } from "../views/heap/Sites";
import { Locks } from "../views/Locks";
import { Loops } from "../views/Loops";
import { CalleeMap, CallerMap } from "../views/map";
import { Ranks } from "../views/Ranks";
import { Threads } from "../views/Threads";
import { CallTree } from "../views/tree";

interface View extends Option<string> {
  Content: () => JSX.Element | null;
  /** It has something to show even when the selection has no cost. */
  standsAlone?: boolean;
}

type Views = readonly [View, ...View[]];

export const VIEWS: Views = [
  { value: "source", label: "Source", hint: "The cost of each line", Content: Source },
  {
    value: "code",
    label: "Machine code",
    hint: "The cost of each instruction, and its jumps",
    Content: MachineCode,
  },
  {
    value: "both",
    label: "Side by side",
    hint: "Source and machine code together",
    Content: SideBySide,
  },
  {
    value: "graph",
    label: "Call graph",
    hint: "The calls around the selection",
    Content: CallGraph,
  },
  {
    value: "flame",
    label: "Flame graph",
    hint: "Call paths, as wide as their cost",
    Content: FlameGraph,
    standsAlone: true,
  },
  {
    value: "callee_map",
    label: "Callee map",
    hint: "What the selection calls, as nested areas",
    Content: CalleeMap,
  },
  {
    value: "caller_map",
    label: "Caller map",
    hint: "What calls the selection, as nested areas",
    Content: CallerMap,
  },
  {
    value: "tree",
    label: "Call tree",
    hint: "Call paths as rows that unfold, top-down or bottom-up",
    Content: CallTree,
    standsAlone: true,
  },
];

const SOURCES: View = {
  value: "sources",
  label: "Before and after",
  hint: "Both sources side by side, with the change of each line",
  Content: Sources,
};

const GROWTH: View = {
  value: "growth",
  label: "Growth",
  hint: "How each function's cost grows with the size of the input",
  Content: Growth,
  standsAlone: true,
};

/** Machine code cannot be matched between two builds. */
const NOT_COMPARED = ["code", "both", "loops", "data", "threads"];

const comparable = (views: readonly View[]): View[] =>
  views.filter(({ value }) => !NOT_COMPARED.includes(value));

export function viewsOf(profile?: Profile): Views {
  if (profile?.has_sizes) return [GROWTH, ...VIEWS];
  return profile?.base ? [SOURCES, ...comparable(VIEWS)] : VIEWS;
}

const DETAILS: Views = [
  {
    value: "calls",
    label: "Callers and callees",
    hint: "The selection's direct calls",
    Content: DirectCalls,
  },
  {
    value: "all_calls",
    label: "All callers and callees",
    hint: "Everything above and below the selection, at any distance",
    Content: AllCalls,
  },
  {
    value: "loops",
    label: "Loops",
    hint: "The costliest loops, and those of the selection as an outline",
    Content: Loops,
    standsAlone: true,
  },
  {
    value: "events",
    label: "Events",
    hint: "The selection's cost in every event, and formulas",
    Content: Events,
    standsAlone: true,
  },
  {
    value: "data",
    label: "Data",
    hint: "The variables and heap blocks that miss the caches",
    Content: Data,
    standsAlone: true,
  },
  {
    value: "threads",
    label: "Threads and parts",
    hint: "Choose the processes, threads and dumps to look at",
    Content: Threads,
    standsAlone: true,
  },
];

const HEAP_DETAILS: Views = [
  {
    value: "heap",
    label: "Heap",
    hint: "The heap over time, and who holds it",
    Content: Heap,
    standsAlone: true,
  },
  {
    value: "sites",
    label: "Sites",
    hint: "Your lines that allocate, hold the peak and leak",
    Content: Sites,
    standsAlone: true,
  },
  {
    value: "sizes",
    label: "Sizes",
    hint: "Histograms of the blocks' sizes and lifetimes",
    Content: Blocks,
    standsAlone: true,
  },
  ...DETAILS.filter(({ value }) => value !== "data" && value !== "loops"),
];

const LOCKS: View = {
  value: "locks",
  label: "Locks",
  hint: "The locks that threads waited for, who waited, and what the holder was doing",
  Content: Locks,
  standsAlone: true,
};

const FRAMES: View = {
  value: "frames",
  label: "Frames",
  hint: "The slowest frames, and how each differs from a usual one",
  Content: Frames,
  standsAlone: true,
};

const RANKS: View = {
  value: "ranks",
  label: "Ranks",
  hint: "Each rank's work and waiting, and each function's cost across the ranks",
  Content: Ranks,
  standsAlone: true,
};

export function detailsOf(profile?: Profile): Views {
  if (profile?.base) return [DETAILS[0], ...comparable(DETAILS.slice(1))];
  const details = profile?.has_heap ? HEAP_DETAILS : DETAILS;
  const [first = details[0], ...rest] = [
    ...(profile?.threads.some(({ rank }) => rank !== profile.threads[0]?.rank) ? [RANKS] : []),
    ...(profile?.has_frames ? [FRAMES] : []),
    ...(profile?.has_locks ? [LOCKS] : []),
    ...details,
  ];
  return [first, ...rest];
}

function Absence(): JSX.Element {
  const { name, absent } = useSubject();
  const undo = (label: string, changes: Record<string, string>): JSX.Element => (
    <button type="button" onClick={() => go(changes)}>
      {label}
    </button>
  );
  if (absent === "hidden")
    return (
      <Empty why={`${name} is hidden in its callers.`}>
        {undo("Hide nothing", { hide: "", hide_system: "" })}
      </Empty>
    );
  if (absent === "other_times")
    return (
      <Empty why={`${name} has no cost in the chosen range.`}>
        {undo("Show the whole recording", { from: "", until: "" })}
      </Empty>
    );
  if (absent === "other_threads")
    return (
      <Empty why={`${name} did not run in the chosen threads.`}>
        {undo("Show all threads", { thread: "" })}
      </Empty>
    );
  return <Empty why={`The profile has no cost for ${name}.`} />;
}

interface Props {
  parameter: string;
  label: string;
  views: Views;
  /** What to show until one is chosen, if not the first. */
  usual?: string;
}

export function ViewTabs({ parameter, label, views, usual }: Props): JSX.Element {
  const wanted = useAddress().get(parameter) ?? usual;
  const view = views.find(({ value }) => value === wanted) ?? views[0];
  const { absent } = useSubject();
  return (
    <>
      <Tabs
        label={label}
        options={views}
        value={view.value}
        onChange={(value) => go({ [parameter]: value })}
      />
      <div class="pane" role="tabpanel" aria-label={view.label}>
        {absent && !view.standsAlone ? <Absence /> : <view.Content />}
      </div>
    </>
  );
}
