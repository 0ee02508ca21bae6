// Call paths, as wide as their cost. The root is at the top, so zooming moves no row.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { amend, go, useAddress } from "../../address";
import { useProfile, useSubject } from "../../context";
import { useManner } from "../../manner";
import { Failure, NoCalls } from "../../parts/Empty";
import { useQuery } from "../../query";
import { fullText } from "../../text";
import { Picture } from "../picture/Picture";
import { AccuracyMark, type Direction, useShape } from "../picture/paths";
import {
  type Branch,
  branchesOf,
  describe,
  isEmpty,
  NoCost,
  open,
  type Tree,
  useTreeCursor,
} from "../picture/tree";
import { Boxes } from "./Boxes";
import "./flame.css";

/** About two pixels. */
const LEAST_PERCENT = "0.25";

const UNZOOMED = { zoom: "", at_zoom: "" };

function pathTo(branch: Branch | undefined): string {
  const keys = [];
  for (let step = branch?.kind.remainder ? branch.parent : branch; step?.parent; step = step.parent)
    keys.push(step.kind.merged ? "m" : step.name.key);
  return keys.reverse().join(".");
}

interface Props {
  tree: Tree;
  direction: Direction;
  isSearching: boolean;
  onZoom: (path: string) => void;
}

function Flames({ tree, direction, isSearching, onZoom }: Props): JSX.Element {
  const branches = useMemo(() => branchesOf(tree), [tree]);
  const boxes = useMemo(() => <Boxes branches={branches} focus={tree.focus} />, [branches]);
  const { cursor, setCursor, arrows } = useTreeCursor(branches, tree.focus);
  const zoomTo = (index: number): void => {
    setCursor(index);
    onZoom(pathTo(branches[index]));
  };
  return (
    <Picture
      label="Flame graph"
      class={isSearching ? "flame searching" : "flame"}
      cursor={cursor}
      describe={(index) => describe(branches[index], direction)}
      onPick={zoomTo}
      onOpen={(index) => open(branches[index])}
      keys={{ ...arrows, " ": () => zoomTo(cursor), Escape: () => zoomTo(0) }}
    >
      {boxes}
    </Picture>
  );
}

function Matches({ tree, isOfProfile }: { tree: Tree; isOfProfile: boolean }): JSX.Element {
  const { figureText } = useManner();
  const undrawn = isOfProfile ? "the whole profile, drawn or not" : "these paths, drawn or not";
  const where = tree.estimate && !isOfProfile ? "the frames that are drawn" : undrawn;
  if (!tree.found) return <output class="quiet">No match</output>;
  return (
    <output title={`${fullText(tree.found[0])} is in or under the matches in ${where}.`}>
      {figureText(tree.found[0])} matched
    </output>
  );
}

function Flame(): JSX.Element {
  const address = useAddress();
  const subject = useSubject();
  const { direction, root, controls } = useShape("flame", UNZOOMED);
  const zoomName = root === "selection" ? "at_zoom" : "zoom";
  const zoom = address.get(zoomName) ?? "";
  const search = address.get("flame_search") ?? "";
  const { answer, error } = useQuery<Tree>("tree", {
    direction,
    root,
    zoom,
    search,
    least: LEAST_PERCENT,
  });
  return (
    <>
      <div class="bar">
        {controls}
        <input
          type="search"
          class="flame-search"
          aria-label="Search the flame graph"
          placeholder="Search"
          spellcheck={false}
          value={search}
          onInput={(event) => amend({ flame_search: event.currentTarget.value })}
        />
        <span class="flame-matches">
          {search && answer && (
            <Matches tree={answer} isOfProfile={root === "profile" && !answer.focus} />
          )}
        </span>
        <button
          type="button"
          title="Escape. A click or Space zooms in."
          disabled={!zoom}
          onClick={() => go(UNZOOMED)}
        >
          Zoom out
        </button>
        {answer && <AccuracyMark {...answer} />}
      </div>
      {error && <Failure error={error} />}
      {answer &&
        (isEmpty(answer) ? (
          <NoCost of={root === "profile" ? "The profile" : subject.name} />
        ) : (
          <Flames
            tree={answer}
            direction={direction}
            isSearching={!!search}
            onZoom={(path) => go({ [zoomName]: path })}
          />
        ))}
    </>
  );
}

export const FlameGraph = (): JSX.Element => (useProfile().has_calls ? <Flame /> : <NoCalls />);
