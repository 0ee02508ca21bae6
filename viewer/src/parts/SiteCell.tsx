// A table's cell for the user's line that a stack stands at. A click goes there.
import type { JSX } from "preact";
import { type Changes, lineOf, select } from "../address";
import type { Whereabouts } from "../api";
import { placeText } from "../text";

export function SiteCell({ site, also }: { site: Whereabouts; also: Changes }): JSX.Element {
  const { place, callee, frames } = site;
  const target = place ?? frames.find(({ cause }) => !cause);
  const stack = frames.map((frame) => `${frame.name}  ${placeText(frame)}`);
  return (
    <td class="site" title={stack.join("\n")}>
      {target?.key ? (
        <button
          type="button"
          class="link"
          onClick={() => select(target.key ?? "", { ...lineOf(target), ...also, view: "" })}
        >
          {target.name}
        </button>
      ) : (
        "No stack was seen"
      )}{" "}
      <span class="quiet">
        {target && placeText(target)}
        {place && callee && ` → ${callee}`}
      </span>
    </td>
  );
}
