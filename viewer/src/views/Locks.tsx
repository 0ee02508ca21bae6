// The locks that threads waited for, and for the chosen one who waited and what its holder did.
import type { JSX } from "preact";
import { amend, useAddress } from "../address";
import type { Figure, Whereabouts } from "../api";
import { useProfile } from "../context";
import { barStyle } from "../parts/cells";
import { Empty, Failure } from "../parts/Empty";
import { SiteCell } from "../parts/SiteCell";
import { StateLabel } from "../parts/StateLabel";
import { Table } from "../parts/Table";
import { useQuery } from "../query";
import { WITH_WAITS } from "../states";
import { absoluteText, countText, fullText } from "../text";
import "./locks.css";
import "./pair.css";

interface Lock {
  id: number;
  name: string;
  kind: string;
  part: number;
  thread_count: number;
  wait: Figure;
}

interface Site extends Whereabouts {
  wait: Figure;
  thread_count: number;
  threads: number[];
}

interface Answer {
  total: number;
  locks: Lock[];
  chosen?: Lock & { waiters: Site[]; holders: Site[]; holder_unknown?: Figure };
}

function WaitCell({ wait }: { wait: Figure }): JSX.Element {
  return (
    <td class="number figure" style={barStyle(wait)} title={fullText(wait)}>
      {absoluteText(wait)}
    </td>
  );
}

function SiteRow({ site, showsState }: { site: Site; showsState: boolean }): JSX.Element {
  const { threads } = useProfile();
  const { state, thread_count } = site;
  const names = threads
    .filter(({ id }) => site.threads.includes(id))
    .map(({ number, name }) => [number, name].filter(Boolean).join(" "));
  return (
    <tr>
      <WaitCell wait={site.wait} />
      <SiteCell site={site} also={WITH_WAITS} />
      {showsState ? (
        <td title={`Thread ${names.join(", ")}`}>{state && <StateLabel state={state} />}</td>
      ) : (
        <td class="number" title={`Thread ${names.join(", ")}`}>
          {thread_count}
        </td>
      )}
    </tr>
  );
}

function Holders({ lock }: { lock: NonNullable<Answer["chosen"]> }): JSX.Element {
  if (!lock.holders.length)
    return (
      <Empty why="No holder is known.">
        {lock.kind === "mutex" ? "None was seen during these waits." : "Only a mutex names one."}
      </Empty>
    );
  return (
    <Table
      name="holders"
      headings={[
        ["Wait", "How long others waited while the holder was here.", "number"],
        [
          "The holder was in",
          "The holder's innermost line of your own. Click to go there.",
          "wide",
        ],
        ["State", "Whether it was running, or itself waiting."],
      ]}
    >
      {lock.holders.map((site, index) => (
        <SiteRow key={index} site={site} showsState={true} />
      ))}
      {lock.holder_unknown && (
        <tr>
          <WaitCell wait={lock.holder_unknown} />
          <td class="quiet" colSpan={2}>
            None, or not seen
          </td>
        </tr>
      )}
    </Table>
  );
}

export function Locks(): JSX.Element | null {
  const lock = useAddress().get("lock") ?? "";
  const { answer, error } = useQuery<Answer>("locks", { lock, select: "f0" });
  if (error) return <Failure error={error} />;
  if (!answer) return null;
  const { locks, chosen, total } = answer;
  if (!chosen) return <Empty why="Nothing waited for a lock in the chosen time and threads." />;
  return (
    <div class="pair">
      <Table
        name="locks"
        headings={[
          ["Wait", "The time that threads waited for it, added up.", "number"],
          ["Lock", "Its variable, or else its address. Click to see who waited.", "wide"],
          ["Kind", "Waiting on a condition is often only having nothing to do."],
        ]}
      >
        {locks.map(({ id, name, kind, wait, thread_count }) => (
          <tr key={id} aria-current={id === chosen.id} onClick={() => amend({ lock: `${id}` })}>
            <WaitCell wait={wait} />
            <td class="text" title={`${name}\n${countText(thread_count, "thread")} waited`}>
              <button type="button" class="plain">
                {name}
              </button>
            </td>
            <td class="quiet">{kind}</td>
          </tr>
        ))}
        {total > locks.length && (
          <tr>
            <td class="quiet" colSpan={3}>
              and {countText(total - locks.length, "more lock")}, with shorter waits
            </td>
          </tr>
        )}
      </Table>
      <div class="lock-sides">
        <Table
          name="waiters"
          headings={[
            ["Wait", "How long threads waited here.", "number"],
            ["Waited in", "The innermost line of your own. Click to go there.", "wide"],
            ["Threads", "How many different threads waited here."],
          ]}
        >
          {chosen.waiters.map((site, index) => (
            <SiteRow key={index} site={site} showsState={false} />
          ))}
        </Table>
        <Holders lock={chosen} />
      </div>
    </div>
  );
}
