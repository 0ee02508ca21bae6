// A table that is short enough to be drawn whole.
import type { ComponentChildren, JSX } from "preact";

/** The one wide column takes the room that the others leave. */
export type Heading = [label: ComponentChildren, hint: string, kind?: "number" | "wide"];

interface Props {
  name: string;
  headings: Heading[];
  /** What stands above the table, and scrolls with it. */
  lead?: ComponentChildren;
  children: ComponentChildren;
}

export function Table({ name, headings, lead, children }: Props): JSX.Element {
  return (
    <section class="scroller" aria-label={name}>
      {lead}
      <table class="rows">
        <thead>
          <tr>
            {headings.map(([label, hint, kind], index) => (
              <th key={index} class={kind} title={hint}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}
