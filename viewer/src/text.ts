// Figures and names as people read them.
import { useChoice, useFlag } from "./address";
import type { Exact, Figure, Name } from "./api";

export const NUMBER_MODES = ["total", "selection", "absolute"] as const;

export function grouped(number: Exact): string {
  return number.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

const mark = (figure: Figure): string => (figure.estimate ? "~" : "");

export function absoluteText(figure: Figure): string {
  return figure.value === undefined ? "–" : mark(figure) + grouped(figure.value);
}

/** Undefined for a ratio. */
export function shareText({ percent, value }: Figure): string | undefined {
  if (percent === undefined) return undefined;
  return percent < 0.005 && Number(value) > 0 && percent >= 0 ? "<0.01%" : `${percent.toFixed(2)}%`;
}

export function relativeText(figure: Figure): string {
  const share = shareText(figure);
  return share ? mark(figure) + share : absoluteText(figure);
}

/** Both ways, for a tooltip or a heading. */
export function fullText(figure: Figure): string {
  const share = shareText(figure);
  return absoluteText(figure) + (share ? ` (${share})` : "");
}

/** The way to write a figure that the user chose. */
export function useFigureText(): (figure: Figure) => string {
  return useChoice("numbers", NUMBER_MODES)[0] === "absolute" ? absoluteText : relativeText;
}

/** The way to write a name that the user chose. */
export function useNameText(): (name: Name) => string {
  const [wantsFull] = useFlag("full_names");
  return (name) => (wantsFull && name.full_name) || name.name;
}

export function baseName(path: string): string {
  return path.split(/[/\\]/).pop() || path;
}

/** "parse.c:12", or else the library. */
export function placeText({ file, line, object }: Name): string {
  return file ? baseName(file) + (line ? `:${line}` : "") : baseName(object ?? "");
}

/** All that is known of a name, for a tooltip. */
export function nameDetails({ name, full_name, file, line, object }: Name): string {
  return [full_name ?? name, file && (line ? `${file}:${line}` : file), object]
    .filter(Boolean)
    .join("\n");
}

export function countText(count: Exact | number, noun: string): string {
  return `${grouped(`${count}`)} ${noun}${`${count}` === "1" ? "" : "s"}`;
}
