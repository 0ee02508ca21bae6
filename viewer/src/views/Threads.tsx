// Chooses the threads, processes and parts whose cost is shown.
import type { JSX } from "preact";
import { go } from "../address";
import type { Thread } from "../api";
import { useProfile, useShownEvents } from "../context";
import { FigureCell } from "../parts/cells";
import { type Heading, Table } from "../parts/Table";
import { rangesOf, useChosenThreads } from "../threads";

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

  const all = (
    <input
      type="checkbox"
      aria-label="All threads"
      checked={chosen.size === threads.length}
      disabled={chosen.size === threads.length}
      onChange={() => choose(() => true)}
    />
  );
  const headings: Heading[] = [
    [all, "Whether the thread's cost is shown. This box shows them all."],
    ...events.map(
      ({ name }): Heading => [name, "The thread's cost, and its share of all threads'.", "number"],
    ),
    ["Thread", "Its number within the process, in order of creation, and its name."],
    ["Process", "The process id."],
    ["Part", "One program that a process ran, or one dump of it."],
    ["Command", "The command line of the part.", "wide"],
  ];
  return (
    <Table name="threads" headings={headings}>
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
    </Table>
  );
}
