// What the profile is of, and its warnings.
import type { JSX } from "preact";
import { useProfile } from "../context";
import { countText, timeText } from "../text";
import { Popup } from "./Popup";

export function About(): JSX.Element {
  const { title, base, command, creator, recorded_s, method, duration_ns, processors, warnings } =
    useProfile();
  const facts = {
    File: title,
    Base: base,
    Command: command,
    "Recorded by": creator,
    Method: method,
    Duration: duration_ns && timeText(duration_ns, duration_ns / 1000),
    Processors: processors,
    "Recorded on": recorded_s && new Date(recorded_s * 1000).toLocaleString(),
  };
  return (
    <span class="grow about">
      <Popup
        class="command"
        label={base ? `${base} → ${title}` : (command ?? title)}
        hint="About this profile"
      >
        <dl>
          {Object.entries(facts).map(
            ([label, text]) =>
              text && (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd>{text}</dd>
                </div>
              ),
          )}
        </dl>
      </Popup>
      {warnings.length > 0 && (
        <Popup
          class="warnings"
          label={countText(warnings.length, "warning")}
          hint={warnings.join("\n")}
        >
          <ul>
            {warnings.map((warning) => (
              <li key={warning}>{warning}</li>
            ))}
          </ul>
        </Popup>
      )}
    </span>
  );
}
