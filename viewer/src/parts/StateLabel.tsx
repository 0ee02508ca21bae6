import type { JSX } from "preact";
import type { State } from "../api";
import { STATE_HINTS, STATES } from "../states";

export function StateLabel({ state }: { state: State }): JSX.Element {
  return (
    <span title={STATE_HINTS[state]}>
      <span class="swatch" style={{ color: STATES[state].colour }} />
      {STATES[state].label}
    </span>
  );
}
