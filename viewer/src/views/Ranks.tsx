// The ranks of a parallel job, and each function's least, mean and greatest cost across them.
import type { JSX } from "preact";
import { go, select, useFlag } from "../address";
import type { Figure, Name } from "../api";
import { useProfile } from "../context";
import { barStyle, NameLabel } from "../parts/cells";
import { Check } from "../parts/controls";
import { Failure } from "../parts/Empty";
import { Table } from "../parts/Table";
import { useQuery } from "../query";
import { absoluteText, countText, exactText } from "../text";
import { rangesOf } from "../threads";
import "./pair.css";

interface Answer {
  event: string;
  functions_event: string;
  imbalance?: string;
  caveat?: string;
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
          {answer.caveat && `Note that ${answer.caveat}. `}
          <span class="quiet">
            {answer.imbalance && `The busiest has ${answer.imbalance} times the mean work. `}
            Ranks are in {answer.event}, and functions in {answer.functions_event}.
          </span>
        </span>
        <Check hint="Count what each function calls" checked={isInclusive} onChange={setInclusive}>
          Inclusive
        </Check>
      </div>
      <div class="pair">
        <Table
          name="Each rank"
          headings={[
            ["Rank", "Click one to show only that rank in other views.", "number"],
            ["Work", "The rank's cost outside MPI, less any wait for a core.", "number"],
            ["In MPI", "In any call of MPI but those that start and end it.", "number"],
            ["Host", "The machine that it ran on.", "wide"],
          ]}
        >
          {answer.ranks.map(({ rank, host, work, mpi_wait }) => (
            <tr key={rank}>
              <RankLink rank={rank} />
              <Bar figure={work} />
              <Bar figure={mpi_wait} />
              <td class="text">{host}</td>
            </tr>
          ))}
        </Table>
        <Table
          name="Across the ranks"
          headings={[
            ["Least", "The function's cost in the rank where it is least.", "number"],
            ["Mean", "Its mean cost over the ranks.", "number"],
            ["Greatest", "Its cost in the rank where it is greatest.", "number"],
            ["In rank", "The rank with the greatest.", "number"],
            ["Function", "Click one to select it.", "wide"],
          ]}
        >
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
        </Table>
      </div>
    </>
  );
}
