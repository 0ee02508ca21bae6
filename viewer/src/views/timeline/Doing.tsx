// The tooltip of the timeline: what a row was doing at one moment.
import type { JSX } from "preact";
import type { State, Stretch } from "../../api";
import { NameLabel } from "../../parts/cells";
import { StateLabel } from "../../parts/StateLabel";
import { useQuery } from "../../query";
import { countText, grouped, placeText, timeText } from "../../text";
import { type Activity, type Lane, laneName, levelText, within } from "./answers";
import { lengthOf } from "./scale";

function Shares({ lane, states }: { lane: Lane; states: Activity["states"] }): JSX.Element {
  const shares = Object.entries(states).sort(([, a], [, b]) => b - a);
  const text = (share: number): string =>
    lane.kind === "thread"
      ? `${Math.round(100 * share) || "<1"}%`
      : countText(`${Number(share.toFixed(2))}`, "thread");
  return (
    <table>
      {shares.map(([state, share]) => (
        <tr key={state}>
          <th>
            <StateLabel state={state as State} />
          </th>
          <td>{text(share)}</td>
        </tr>
      ))}
    </table>
  );
}

interface Props {
  lane: Lane;
  row: number;
  moment: Stretch;
}

export function Doing({ lane, row, moment }: Props): JSX.Element {
  const { answer } = useQuery<Activity>("activity", { ...within(moment), row: `${row}` });
  return (
    <>
      <strong>{laneName(lane)}</strong>{" "}
      <span class="quiet">at {timeText((moment[0] + moment[1]) / 2, lengthOf(moment))}</span>
      {answer && <Shares lane={lane} states={answer.states} />}
      {answer?.value && <div>{[grouped(answer.value), lane.unit].join(" ")}</div>}
      {answer?.range && (
        <div>
          Frame {grouped(`${answer.frame}`)}: {levelText(`${lengthOf(answer.range)}`, lane)}{" "}
          <span class="quiet">Double-click to choose it.</span>
        </div>
      )}
      {answer &&
        !answer.range &&
        !answer.value &&
        !answer.frames &&
        !Object.keys(answer.states).length && <div class="quiet">Nothing was recorded here.</div>}
      <div>
        {answer?.frames?.map((frame, index) => (
          <div key={index} class={frame.own ? "clipped own" : "clipped"}>
            <NameLabel name={frame} />{" "}
            <span class="quiet">
              {index === 0 && answer.lasts ? `for ${answer.lasts}` : placeText(frame)}
            </span>
          </div>
        ))}
        {answer?.more && <div class="quiet">and {countText(answer.more, "more frame")}</div>}
      </div>
    </>
  );
}
