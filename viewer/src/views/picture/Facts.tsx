// The contents of a picture's tooltip.

import type { ComponentChildren, JSX } from "preact";
import type { Cost, Name } from "../../api";
import { useShownEvents } from "../../context";
import { useManner } from "../../manner";
import { ESTIMATE_HINT, Swatch } from "../../parts/cells";
import { baseName, fullText, placeText } from "../../text";

interface Props {
  name: Name;
  /** For a call from `name`. */
  callee?: Name;
  costs: Record<string, Cost | undefined>;
  children?: ComponentChildren;
}

export function Facts({ name, callee, costs, children }: Props): JSX.Element {
  const events = useShownEvents();
  const { nameText } = useManner();
  const rows = Object.entries(costs).filter(([, cost]) => cost);
  const places = new Set([placeText(name), baseName(name.object ?? "")].filter(Boolean));
  return (
    <>
      <strong>
        {name.key && <Swatch {...name} />}
        {nameText(name)}
        {name.inlined && <span class="tag">inlined</span>}
        {callee && ` → ${nameText(callee)}`}
      </strong>
      {!callee && <div class="quiet">{[...places].join(" · ")}</div>}
      {rows.length > 0 && (
        <table>
          <tr>
            <td />
            {events.map((event) => (
              <td key={event.name} class="quiet">
                {event.name}
              </td>
            ))}
          </tr>
          {rows.map(([label, cost]) => (
            <tr key={label}>
              <th>{label}</th>
              {events.map((event, index) => (
                <td key={event.name}>{fullText(cost?.[index] ?? {})}</td>
              ))}
            </tr>
          ))}
        </table>
      )}
      {children}
      {rows.some(([, cost]) => cost?.[0].estimate) && <div class="faint">{ESTIMATE_HINT}</div>}
    </>
  );
}
