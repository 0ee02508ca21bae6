// Figures and names within tables.

import type { JSX } from "preact";
import type { Figure, Name, Row } from "../api";
import { trendOf } from "../change";
import type { Coloured } from "../colours";
import { useManner } from "../manner";
import { exactText, fullText, nameDetails } from "../text";

export const ESTIMATE_HINT = "~ marks an estimate: a call graph cannot give this figure exactly.";

const ERROR_HINT = "± is how far chance may have moved it: it rests on few samples.";

/** None for a bar too short to see, as most are: cells with no style of their own are cheaper. */
export function barStyle({ percent = 0 }: Figure): string | undefined {
  const width = Math.round(Math.min(100, Math.abs(percent)));
  return width ? `--share:${width}%` : undefined;
}

/** A figure over a bar of its share. */
export function FigureCell({ figure }: { figure: Figure | undefined }): JSX.Element {
  const { figureText: text, errorText } = useManner();
  if (!figure) return <td />;
  return (
    <td
      class={`number figure ${Number(figure.value) === 0 ? "faint" : trendOf(figure)}`.trim()}
      style={barStyle(figure)}
      data-error={errorText?.(figure)}
      title={[
        fullText(figure),
        figure.text && exactText(figure),
        figure.estimate && ESTIMATE_HINT,
        figure.error && ERROR_HINT,
      ]
        .filter(Boolean)
        .join("\n")}
    >
      {text(figure)}
    </td>
  );
}

export function Swatch(name: Coloured): JSX.Element {
  return <span class="swatch" style={`color:${useManner().colour(name)}`} />;
}

/** Where calls are not counted, nothing else explains a call that has little cost or none. */
export function RecursionTag({ row }: { row: Row }): JSX.Element | null {
  if (!row.recursive || row.calls) return null;
  return (
    <span class="tag" title="Calls to a function that is already on the stack add no cost to it.">
      recursive
    </span>
  );
}

/** For a function that only one side of a comparison has. */
export function NoveltyTag({ row }: { row: Row }): JSX.Element | null {
  const { base, new: after } = row.inclusive[0];
  const [had, has] = [Number(base?.value), Number(after?.value)];
  if (!base || !row.self || !had === !has) return null;
  return <span class="tag">{has ? "new" : "gone"}</span>;
}

/** In a narrow cell a member keeps its name, and its scopes are cut. */
export function NameLabel({ name }: { name: Name }): JSX.Element {
  const text = useManner().nameText(name);
  const [, scopes, member] = /^(.+)(::~?\w+)$/.exec(text) ?? [];
  return (
    <span class={member && "scoped"} title={nameDetails(name)}>
      {name.inlined && !name.object ? (
        <span class="swatch hollow" />
      ) : (
        (name.key || name.object) && <Swatch {...name} />
      )}
      {member ? <span class="scopes">{scopes}</span> : text}
      {member}
      {name.inlined && <span class="tag">inlined</span>}
    </span>
  );
}
