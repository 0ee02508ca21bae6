// The selection's name and figures, above the views of it.
import type { JSX } from "preact";
import type { Cost } from "../api";
import { useShownEvents, useSubject } from "../context";
import { ESTIMATE_HINT, NameLabel } from "../parts/cells";
import { baseName, fullText, grouped, nameDetails, placeText } from "../text";

function Stat({
  label,
  hint,
  lines,
}: {
  label: string;
  hint: string;
  lines: string[];
}): JSX.Element {
  return (
    <div title={hint + (lines.join().includes("~") ? `\n${ESTIMATE_HINT}` : "")}>
      <dt>{label}</dt>
      {lines.map((line, index) => (
        <dd key={index}>{line}</dd>
      ))}
    </div>
  );
}

export function SubjectHeading(): JSX.Element {
  const subject = useSubject();
  const { calls, base_calls, recursive_calls } = subject;
  const before = base_calls && base_calls !== calls ? `${grouped(base_calls)} → ` : "";
  const events = useShownEvents();
  const costs = (label: string, hint: string, cost: Cost): JSX.Element => (
    <Stat
      label={label}
      hint={hint}
      lines={events.map(
        ({ name }, index) => fullText(cost[index] ?? {}) + (events.length > 1 ? ` ${name}` : ""),
      )}
    />
  );
  return (
    <header class="subject">
      <div class="grow">
        <h1 class="clipped">
          <NameLabel name={subject} />
        </h1>
        <div class="clipped quiet" title={nameDetails(subject)}>
          {placeText(subject)}
          {subject.file && subject.object && ` in ${baseName(subject.object)}`}
        </div>
      </div>
      <dl>
        {costs(
          "Inclusive",
          "Its own cost and that of all it calls, and the share of the total",
          subject.inclusive,
        )}
        {costs("Self", "The cost of its own code, and the share of the total", subject.self)}
        {calls && (
          <Stat
            label="Calls"
            hint="How often it was called"
            lines={[
              before +
                grouped(calls) +
                (recursive_calls ? ` (${grouped(recursive_calls)} recursive)` : ""),
            ]}
          />
        )}
      </dl>
    </header>
  );
}
