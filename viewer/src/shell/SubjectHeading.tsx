// The selection's name and figures, above the views of it.
import type { JSX } from "preact";
import type { Cost } from "../api";
import { useShownEvents, useSubject } from "../context";
import { ESTIMATE_HINT, NameLabel } from "../parts/cells";
import { baseName, fullText, grouped, nameDetails, placeText } from "../text";

function Stat(props: { label: string; hint: string; children: string }): JSX.Element {
  return (
    <div title={props.hint + (props.children.includes("~") ? `\n${ESTIMATE_HINT}` : "")}>
      <dt>{props.label}</dt>
      <dd>{props.children}</dd>
    </div>
  );
}

export function SubjectHeading(): JSX.Element {
  const subject = useSubject();
  const events = useShownEvents();
  const costs = (label: string, hint: string, cost: Cost): JSX.Element[] =>
    events.map(({ name }, index) => (
      <Stat key={name} label={events.length > 1 ? `${label} ${name}` : label} hint={hint}>
        {fullText(cost[index] ?? {})}
      </Stat>
    ));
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
        {costs(
          "Self",
          "The cost of its own instructions, and the share of the total",
          subject.self,
        )}
        {subject.calls && (
          <Stat label="Calls" hint="How often it was called">
            {grouped(subject.calls) +
              (subject.recursive_calls ? ` (${grouped(subject.recursive_calls)} recursive)` : "")}
          </Stat>
        )}
      </dl>
    </header>
  );
}
