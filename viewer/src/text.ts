// Figures and names as people read them.
import type { Exact, Figure, Name } from "./api";

export const NUMBER_MODES = ["total", "selection", "absolute"] as const;

export function grouped(number: Exact): string {
  return number.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

const PREFIXES = "MGTPE";

/** For a mean, whose last digits say little: "4.44 G". */
export function brief(number: Exact): string {
  const rounded = Number(Number(number).toPrecision(3));
  const thousands = Math.floor(Math.log10(Math.abs(rounded)) / 3);
  const prefix = PREFIXES[thousands - 2];
  return prefix ? `${(rounded / 1000 ** thousands).toPrecision(3)} ${prefix}` : grouped(number);
}

const mark = ({ estimate, base, value }: Figure): string =>
  (estimate ? "~" : "") + (base && Number(value) > 0 ? "+" : "");

export function exactText(figure: Figure): string {
  return figure.value === undefined ? "–" : mark(figure) + grouped(figure.value);
}

export function absoluteText(figure: Figure): string {
  return figure.text ? mark(figure) + figure.text : exactText(figure);
}

/** Undefined for a ratio. */
export function shareText({ percent, value }: Figure): string | undefined {
  if (percent === undefined) return undefined;
  if (Math.abs(percent) >= 0.005 || !Number(value)) return `${percent.toFixed(2)}%`;
  return Number(value) > 0 ? "<0.01%" : "-<0.01%";
}

export function relativeText(figure: Figure): string {
  const share = shareText(figure);
  return share ? mark(figure) + share : absoluteText(figure);
}

/** To two digits, which is all that it is good for. A share's is in points. */
export function errorText(error: Figure, isAbsolute: boolean): string {
  if (!isAbsolute && error.percent !== undefined)
    return `±${error.percent.toFixed(error.percent < 9.95 ? 1 : 0)}`;
  const [number = "", unit = ""] = (error.text ?? error.value ?? "").replaceAll(",", "").split(" ");
  return `±${brief(`${Number(Number(number).toPrecision(2))}`)}${unit && ` ${unit}`}`;
}

/** "+12.3%", or past a doubling "87.0× less". */
function ratioText({ base, new: after }: Figure): string | undefined {
  const ratio = Number(after?.value) / Number(base?.value);
  if (!(ratio > 0 && ratio < Number.POSITIVE_INFINITY) || ratio === 1) return undefined;
  if (ratio >= 2) return `${brief(ratio.toFixed(1))}× more`;
  if (ratio <= 0.5) return `${brief((1 / ratio).toFixed(1))}× less`;
  const percent = 100 * (ratio - 1);
  return `${percent > 0 ? "+" : ""}${percent.toFixed(Math.abs(percent) < 1 ? 2 : 1)}%`;
}

function changeText(figure: Figure): string {
  const sides = [figure.base, figure.new].map((side) => absoluteText(side ?? {}));
  if (!Number(figure.value) && sides[0] === sides[1]) return `${sides[0]}, unchanged`;
  const remarks = [ratioText(figure), figure.noise && "within the noise"].filter(Boolean);
  return sides.join(" → ") + (remarks.length ? ` (${remarks.join(", ")})` : "");
}

/** Both ways, or before and after, for a tooltip or a heading. */
export function fullText(figure: Figure): string {
  if (figure.base) return changeText(figure);
  const share = shareText(figure);
  const error = figure.error ? ` ±${absoluteText(figure.error)}` : "";
  return absoluteText(figure) + error + (share ? ` (${share})` : "");
}

const TIME_UNITS = ["ns", "µs", "ms", "s"];

/** With the digits that `precision` needs, and in the unit that suits `scale`. All are in ns. */
export function timeText(time: number, precision = 1, scale = time): string {
  const level = Math.max(0, Math.min(3, Math.floor(Math.log10(scale) / 3)));
  const decimals = 3 * level - Math.floor(Math.log10(Math.max(1, precision)));
  return `${Number((time / 1000 ** level).toFixed(Math.max(0, decimals)))} ${TIME_UNITS[level]}`;
}

const SIZE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

export const rounded = (number: number): string =>
  grouped(`${Number(number.toPrecision(number < 1000 ? 3 : 4))}`);

/** The largest of the binary units that fits. */
export function sizeUnit(bytes: number): number {
  return 1024 ** Math.floor(Math.log2(Math.max(1, bytes)) / 10);
}

export function sizeText(bytes: Exact | number = 0): string {
  const unit = sizeUnit(Number(bytes));
  return `${rounded(Number(bytes) / unit)} ${SIZE_UNITS[Math.round(Math.log2(unit) / 10)]}`;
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
