// Chooses the threads, processes and parts whose cost is shown.
import type { JSX } from "preact";
import { go, useAddress } from "../address";
import type { Thread } from "../api";
import { useProfile, useShownEvents } from "../context";
import { FigureCell } from "../parts/cells";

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

export function Threads(): JSX.Element {
  const { threads } = useProfile();
  const events = useShownEvents();
  const chosen = useChosenThreads();

  function choose(isWanted: (thread: Thread) => boolean): void {
    const wanted = threads.filter(isWanted);
    go({ thread: wanted.length === threads.length ? "" : rangesOf(wanted) });
  }

  const only = (
    thread: Thread,
    field: "id" | "process" | "part" | "rank",
    label: string,
  ): JSX.Element => (
    <td>
      <button
        type="button"
        class="link"
        title={`Show only this ${field === "id" ? "thread" : field}`}
        onClick={() => choose((other) => other[field] === thread[field])}
      >
        {label}
      </button>
    </td>
  );

  return (
    <section class="scroller" aria-label="threads">
      <table class="rows">
        <thead>
          <tr>
            <th title="Whether the thread's cost is shown. This box shows them all.">
              <input
                type="checkbox"
                aria-label="All threads"
                checked={chosen.size === threads.length}
                disabled={chosen.size === threads.length}
                onChange={() => choose(() => true)}
              />
            </th>
            {events.map(({ name }) => (
              <th
                key={name}
                class="number"
                title="The thread's cost, and its share of all threads'."
              >
                {name}
              </th>
            ))}
            <th title="Its number within the process, in order of creation, and its name.">
              Thread
            </th>
            <th title="The process id.">Process</th>
            <th title="One program that a process ran, or one dump of it.">Part</th>
            <th title="The command line of the part." style={{ width: "100%" }}>
              Command
            </th>
          </tr>
        </thead>
        <tbody>
          {threads.map((thread) => (
            <tr key={thread.id}>
              <td>
                <input
                  type="checkbox"
                  aria-label={`Thread ${thread.number} of part ${thread.part}`}
                  checked={chosen.has(thread.id)}
                  disabled={chosen.size === 1 && chosen.has(thread.id)}
                  onChange={() => choose(({ id }) => chosen.has(id) !== (id === thread.id))}
                />
              </td>
              {events.map(({ name }, index) => (
                <FigureCell key={name} figure={thread.cost[index]} />
              ))}
              {only(
                thread,
                "id",
                [thread.number || "all", thread.name, thread.system_id && `(${thread.system_id})`]
                  .filter(Boolean)
                  .join(" "),
              )}
              {thread.rank === undefined
                ? only(thread, "process", `${thread.process || "unknown"}`)
                : only(thread, "rank", `rank ${thread.rank}, ${thread.host}`)}
              {only(thread, "part", `${thread.part}${thread.dump ? ` (dump ${thread.dump})` : ""}`)}
              <td class="text" title={[thread.command, thread.description].join("\n")}>
                {thread.command}
                {thread.cut_short && <span class="tag">cut short</span>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
