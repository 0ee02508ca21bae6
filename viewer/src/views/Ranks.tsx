// The ranks of a parallel job, and each function's least, mean and greatest cost across them.
import type { JSX } from "preact";
import { go, select, useFlag } from "../address";
import type { Figure, Name } from "../api";
import { useProfile } from "../context";
import { barStyle, NameLabel } from "../parts/cells";
import { Check } from "../parts/controls";
import { Failure } from "../parts/Empty";
import { useQuery } from "../query";
import { absoluteText, countText, exactText } from "../text";
import { rangesOf } from "./Threads";
import "./pair.css";

interface Answer {
  event: string;
  ranks: { rank: number; host?: string; work: Figure; mpi_wait: Figure; mpi_set_up: Figure }[];
  functions: (Name & { least: Figure; mean: Figure; greatest: Figure; greatest_rank: number })[];
}

function Bar({ figure }: { figure: Figure }): JSX.Element {
  return (
    <td class="number figure" style={barStyle(figure)} title={exactText(figure)}>
      {absoluteText(figure)}
    </td>
  );
}

function RankLink({ rank }: { rank: number }): JSX.Element {
  const { threads } = useProfile();
  const choose = (): void => go({ thread: rangesOf(threads.filter((one) => one.rank === rank)) });
  return (
    <td class="number">
      <button
        type="button"
        class="link"
        title="Show only this rank in other views"
        onClick={choose}
      >
        {rank}
      </button>
    </td>
  );
}

export function Ranks(): JSX.Element | null {
  const [isInclusive, setInclusive] = useFlag("ranks_inclusive");
  const own = { select: "f0", thread: "", inclusive: isInclusive ? "1" : "" };
  const { answer, error } = useQuery<Answer>("ranks", own);
  if (error) return <Failure error={error} />;
  if (!answer) return null;
  return (
    <>
      <div class="bar">
        <span class="grow clipped">
          <strong>{countText(answer.ranks.length, "rank")}</strong>{" "}
          <span class="quiet">Work and waiting are in {answer.event}.</span>
        </span>
        <Check hint="Count what each function calls" checked={isInclusive} onChange={setInclusive}>
          Inclusive
        </Check>
      </div>
      <div class="pair">
        <section class="scroller" aria-label="Each rank">
          <table class="rows">
            <thead>
              <tr>
                <th class="number">Rank</th>
                <th class="number">Work</th>
                <th class="number" title="In any call of MPI but those that start and end it">
                  In MPI
                </th>
                <th class="wide">Host</th>
              </tr>
            </thead>
            <tbody>
              {answer.ranks.map(({ rank, host, work, mpi_wait }) => (
                <tr key={rank}>
                  <RankLink rank={rank} />
                  <Bar figure={work} />
                  <Bar figure={mpi_wait} />
                  <td class="text">{host}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </section>
        <section class="scroller" aria-label="Across the ranks">
          <table class="rows">
            <thead>
              <tr>
                <th class="number">Least</th>
                <th class="number">Mean</th>
                <th class="number">Greatest</th>
                <th class="number">In rank</th>
                <th class="wide">Function</th>
              </tr>
            </thead>
            <tbody>
              {answer.functions.map((row) => (
                <tr key={row.key}>
                  <Bar figure={row.least} />
                  <Bar figure={row.mean} />
                  <Bar figure={row.greatest} />
                  <RankLink rank={row.greatest_rank} />
                  <td class="text">
                    <button type="button" class="plain" onClick={() => row.key && select(row.key)}>
                      <NameLabel name={row} />
                    </button>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      </div>
    </>
  );
}
