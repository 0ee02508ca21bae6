// A strip that says what is left out, so that no figure is taken for the whole profile's.
import type { JSX } from "preact";
import { type Changes, go, useAddress } from "../address";
import { useProfile } from "../context";
import { baseName, timeText } from "../text";
import { useChosenThreads } from "../threads";

export function Filters(): JSX.Element | null {
  const address = useAddress();
  const { threads, range } = useProfile();
  const chosen = useChosenThreads();
  const hidden = address.getAll("hide");
  const filters: [string, Changes][] = hidden.map((pattern) => [
    `Hiding ${baseName(pattern)}`,
    { hide: hidden.filter((other) => other !== pattern) },
  ]);
  if (address.has("hide_system")) filters.unshift(["Hiding system code", { hide_system: "" }]);
  if (address.has("thread"))
    filters.unshift([`Only ${chosen.size} of ${threads.length} threads`, { thread: "" }]);
  if (range) {
    const [start, end] = range;
    const text = (time: number, scale: number): string =>
      timeText(time, (end - start) / 1000, scale);
    const times = `${text(start, end)} to ${text(end, end)} (${text(end - start, end - start)})`;
    filters.unshift([`Only ${times}`, { from: "", until: "" }]);
  }
  if (!filters.length) return null;
  return (
    <div class="bar caution">
      {filters.map(([label, undo]) => (
        <button key={label} type="button" title="Undo this" onClick={() => go(undo)}>
          {label} ×
        </button>
      ))}
    </div>
  );
}
