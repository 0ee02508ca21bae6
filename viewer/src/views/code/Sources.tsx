// In a comparison, the selection's source before and after, with what each line cost.
import type { JSX } from "preact";
import { go } from "../../address";
import type { Cost } from "../../api";
import { useProfile } from "../../context";
import { FigureCell } from "../../parts/cells";
import { Empty, Failure } from "../../parts/Empty";
import { useQuery } from "../../query";
import type { Excerpt } from "./answers";
import { colouredLine } from "./syntax";
import "./sources.css";

type Side = "base" | "new";

interface Beside extends Partial<Record<Side, number>> {
  edited?: true;
  after_gap?: true;
  inclusive?: Cost;
}

/** It has nothing unless both profiles hold the text. */
interface Answer extends Partial<Record<Side, Excerpt>> {
  key: string;
  rows?: Beside[];
}

function Half({ row, side, text }: { row: Beside; side: Side; text?: Excerpt }): JSX.Element {
  const line = row[side];
  const cost = row.inclusive?.[0][side];
  if (!line || !text) return <td colSpan={3} class="absent" />;
  return (
    <>
      <FigureCell figure={Number(cost?.value) ? cost : undefined} />
      <td class="number position">{line}</td>
      <td class={row.edited ? "code edited" : "code"} title={text.lines[line - 1]}>
        <div class="code-text">{colouredLine(text, line)}</div>
      </td>
    </>
  );
}

function Lacking(): JSX.Element {
  return (
    <Empty why="The two profiles do not both hold this source.">
      <button type="button" onClick={() => go({ view: "source" })}>
        Show the change by line
      </button>
    </Empty>
  );
}

export function Sources(): JSX.Element | null {
  const { answer, error } = useQuery<Answer>("sources");
  const profile = useProfile();
  if (error) return <Failure error={error} />;
  if (!answer) return null;
  if (!answer.rows?.length) return <Lacking />;
  const heading = (title?: string): JSX.Element => (
    <>
      <th class="number" title="The line's cost, with all that it calls and inlines">
        Incl.
      </th>
      <th colSpan={2}>{title}</th>
    </>
  );
  return (
    <div class="listing sources">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <section key={answer.key} class="scroller" aria-label="Before and after" tabIndex={0}>
        <table class="rows">
          <thead>
            <tr>
              {heading(profile.base)}
              <th class="number">Change</th>
              {heading(profile.title)}
            </tr>
          </thead>
          <tbody>
            {answer.rows.map((row, index) => (
              <tr key={index} class={index && row.after_gap ? "after-gap" : undefined}>
                <Half row={row} side="base" text={answer.base} />
                <FigureCell
                  figure={Number(row.inclusive?.[0].value) ? row.inclusive?.[0] : undefined}
                />
                <Half row={row} side="new" text={answer.new} />
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </div>
  );
}
