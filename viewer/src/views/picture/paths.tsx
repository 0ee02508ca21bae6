// What the views of call paths share: the choice of direction and root, and how exact they are.
import type { JSX } from "preact";
import { type Changes, go, useChoice } from "../../address";
import type { Cost } from "../../api";
import { useProfile, useSubject } from "../../context";
import { useManner } from "../../manner";
import { Segments } from "../../parts/controls";
import { fullText } from "../../text";

export type Direction = "callees" | "callers";

export interface Accuracy {
  estimate?: true;
  /** The profile's cost that has no whole path. */
  merged?: Cost;
  /** The root's inclusive cost that is not on its paths. */
  elsewhere?: Cost;
}

/** What a node is, if it is more than a function. */
export interface NodeKind {
  recursive?: true;
  folded?: true;
  remainder?: true;
  merged?: true;
}

export function explain({ recursive, folded, remainder, merged }: NodeKind): string | undefined {
  if (recursive) return "↻ Calls back to a function that is already on this path.";
  if (folded) return "↻ Recursion is folded here: this frame stands for all its levels.";
  if (remainder) return "Functions that are too small or too deep to be drawn here.";
  return merged && "Calls whose whole paths were not recorded, as past the limit of stacks.";
}

const DIRECTIONS = [
  { value: "callees", label: "Top-down", hint: "Each function above those that it calls" },
  { value: "callers", label: "Bottom-up", hint: "Each function above those that call it" },
] as const;

const ROOTS = [
  { value: "profile", label: "Whole profile" },
  { value: "selection", label: "Selection", hint: "Only the paths from the selected function" },
] as const;

interface Shape {
  direction: Direction;
  root: "profile" | "selection";
  controls: JSX.Element;
}

/** Kept in the address as `name` and `name`_root. A change of either also makes `reset`. */
export function useShape(name: string, reset: Changes): Shape {
  const [direction] = useChoice(name, ["callees", "callers"]);
  const [root] = useChoice(`${name}_root`, ["profile", "selection"]);
  const controls = (
    <>
      <Segments
        label="Direction"
        options={DIRECTIONS}
        value={direction}
        onChange={(value) => go({ [name]: value, ...reset })}
      />
      <Segments
        label="Root"
        options={ROOTS}
        value={root}
        onChange={(value) => go({ [`${name}_root`]: value, ...reset })}
      />
    </>
  );
  return { direction, root, controls };
}

function Estimate(): JSX.Element {
  const { has_stacks } = useProfile();
  const cause = has_stacks
    ? "Stacks hold only real calls, so the paths of inlined code come from the call graph"
    : "The profile records who calls whom, not whole stacks";
  return (
    <span class="accuracy">
      <span
        class="tag estimated"
        title={`${cause}: a function's cost is divided alike on every path to it, and some of these paths may never have run. Figures without ~ are exact.
Recursion is folded: a function is on a path once, so one that calls back to its callers is narrower than its inclusive cost.`}
      >
        ~ Estimate
      </span>
      {!has_stacks && (
        <span class="quiet" title="Record with 'quern count --stacks' for exact paths.">
          Exact with <code>--stacks</code>
        </span>
      )}
    </span>
  );
}

export function AccuracyMark({ estimate, merged, elsewhere }: Accuracy): JSX.Element {
  const { figureText } = useManner();
  const { name } = useSubject();
  const { is_sampled } = useProfile();
  if (estimate) return <Estimate />;
  return (
    <span class="accuracy">
      <span
        class="tag exact"
        title={`These paths come from recorded stacks.
Where recursion is folded (↻), a call back to a function goes on from its first frame, so the functions in between cost less here than in the flat profile.`}
      >
        {is_sampled ? "Sampled" : "Exact"}
      </span>
      {merged && (
        <span
          class="tag estimated"
          title={`${fullText(merged[0])} is in calls whose whole paths were not recorded, as past the limit of stacks.`}
        >
          {figureText(merged[0])} merged
        </span>
      )}
      {elsewhere && (
        <span
          class="tag estimated"
          title={`Another ${fullText(elsewhere[0])} ran under ${name}, in calls that were folded back to a function above it, or merged.`}
        >
          {figureText(elsewhere[0])} elsewhere
        </span>
      )}
    </span>
  );
}
