// The threads that the address chooses.
import { useAddress } from "./address";
import type { Thread } from "./api";
import { useProfile } from "./context";

/** The address has ids and ranges, as in "0,4-7", or nothing for all. */
export function useChosenThreads(): Set<number> {
  const ranges = useAddress()
    .get("thread")
    ?.split(",")
    .map((range) => range.split("-").map(Number));
  const isChosen = (id: number): boolean =>
    ranges?.some(([first = 0, last = first]) => first <= id && id <= last) ?? true;
  return new Set(
    useProfile()
      .threads.map(({ id }) => id)
      .filter(isChosen),
  );
}

export function rangesOf(threads: Thread[]): string {
  const ids = new Set(threads.map(({ id }) => id));
  return [...ids]
    .filter((id) => !ids.has(id - 1))
    .map((first) => {
      let last = first;
      while (ids.has(last + 1)) last++;
      return first === last ? first : `${first}-${last}`;
    })
    .join(",");
}
