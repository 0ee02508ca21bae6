// Figures and names within tables.
import type { JSX } from "preact";
import type { Figure, Name } from "../api";
import { useObjectColour } from "../colours";
import { fullText, nameDetails, useFigureText, useNameText } from "../text";

export const ESTIMATE_HINT = "~ marks an estimate: a call graph cannot give this figure exactly.";

/** A figure over a bar of its share. */
export function FigureCell({ figure }: { figure: Figure | undefined }): JSX.Element {
  const text = useFigureText();
  if (!figure) return <td />;
  const share = Math.min(100, Math.abs(figure.percent ?? 0));
  return (
    <td
      class={figure.value === "0" ? "number figure faint" : "number figure"}
      style={{ "--share": `${share}%` }}
      title={fullText(figure) + (figure.estimate ? `\n${ESTIMATE_HINT}` : "")}
    >
      {text(figure)}
    </td>
  );
}

export function Swatch({ object }: { object: string | undefined }): JSX.Element {
  return <span class="swatch" style={{ background: useObjectColour()(object) }} />;
}

export function NameLabel({ name }: { name: Name }): JSX.Element {
  return (
    <span title={nameDetails(name)}>
      {(name.key || name.object) && <Swatch object={name.object} />}
      {useNameText()(name)}
      {name.inlined && <span class="tag">inlined</span>}
    </span>
  );
}
