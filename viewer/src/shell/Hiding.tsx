// Chooses the code whose cost is counted in its callers.
import type { JSX } from "preact";
import { go, useAddress, useFlag } from "../address";
import { useProfile } from "../context";
import { Swatch } from "../parts/cells";
import { Check } from "../parts/controls";
import { NoCalls } from "../parts/Empty";
import { baseName, relativeText } from "../text";

export function Hiding(): JSX.Element {
  const { objects, has_calls } = useProfile();
  const hidden = useAddress().getAll("hide");
  const [hidesSystem, setHidesSystem] = useFlag("hide_system");
  const hide = (pattern: string, isHidden: boolean): void =>
    go({ hide: [...hidden.filter((other) => other !== pattern), isHidden ? pattern : ""] });

  function submit(event: JSX.TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    hide(`${new FormData(event.currentTarget).get("pattern")}`.trim(), true);
    event.currentTarget.reset();
  }

  if (!has_calls) return <NoCalls />;
  return (
    <form class="hiding" onSubmit={submit}>
      <p class="quiet">Hidden code counts as the self cost of the line that called it.</p>
      <Check checked={hidesSystem} onChange={setHidesSystem}>
        All system libraries and headers
      </Check>
      {objects
        .filter(({ program }) => !program)
        .map(({ path, self }) => (
          <Check
            key={path}
            hint={path}
            checked={hidden.includes(path)}
            onChange={(isHidden) => hide(path, isHidden)}
          >
            <span class="grow clipped">
              <Swatch object={path} />
              {baseName(path)}
            </span>
            <span class="quiet">{relativeText(self[0])}</span>
          </Check>
        ))}
      <span class="field">
        <input
          class="grow"
          name="pattern"
          aria-label="Pattern to hide"
          placeholder="Function, class or file: std::"
        />
        <button type="submit">Hide</button>
      </span>
    </form>
  );
}
