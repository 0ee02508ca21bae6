// The slowest frames. Choosing one makes it the range of every view, and sets it beside a usual one.
import type { JSX } from "preact";
import { go, useAddress, useChoice } from "../address";
import type { Figure, Stretch, Whereabouts } from "../api";
import { useProfile } from "../context";
import { barStyle } from "../parts/cells";
import { Select } from "../parts/controls";
import { Empty, Failure } from "../parts/Empty";
import { SiteCell } from "../parts/SiteCell";
import { StateLabel } from "../parts/StateLabel";
import { Table } from "../parts/Table";
import { useQuery } from "../query";
import { WITH_WAITS } from "../states";
import { absoluteText, countText, grouped, placeText, sizeText, timeText } from "../text";
import { within } from "./timeline/answers";
import { rangeChanges, useRange } from "./timeline/scale";
import "./frames.css";
import "./pair.css";

/** What is not known is null. */
type Figures = { time_ns: number } & Record<
  | "present_ns"
  | "layout_ns"
  | "render_ns"
  | "gpu_ns"
  | "draw_calls"
  | "uploads"
  | "upload_bytes"
  | "stalls"
  | "stall_ns",
  number | null
>;

interface Doing extends Whereabouts {
  time: Figure;
  usual: Figure;
  excess: Figure;
  /** If it is not the one that presents. */
  thread?: string;
}

interface Frame extends Figures {
  number: number;
  start_ns: number;
  cause?: Doing;
  differences: Doing[];
}

interface Answer extends Record<"per_second" | `p${50 | 95 | 99}_ns`, number | null> {
  names: string[];
  count: number;
  budget_ns: number;
  over_budget: number;
  usual: Figures;
  slowest: Frame[];
  chosen?: Frame;
}

const BUDGETS = [
  { value: "18ms", label: "18 ms (60 Hz)" },
  { value: "36ms", label: "36 ms (30 Hz)" },
  { value: "12ms", label: "12 ms (90 Hz)" },
  { value: "9ms", label: "9 ms (120 Hz)" },
  { value: "7.5ms", label: "7.5 ms (144 Hz)" },
] as const;

const briefTime = (time: number): string => timeText(time, time / 100);
const stretchOf = ({ start_ns, time_ns }: Frame): Stretch => [start_ns, start_ns + time_ns];

const FACTS: [string, keyof Figures, (value: number) => string][] = [
  ["Layout", "layout_ns", briefTime],
  ["Render", "render_ns", briefTime],
  ["Present", "present_ns", briefTime],
  ["GPU", "gpu_ns", briefTime],
  ["Draw calls", "draw_calls", (count) => grouped(`${count}`)],
  ["Uploaded", "upload_bytes", (bytes) => sizeText(`${bytes}`)],
  ["Stalled", "stall_ns", briefTime],
];

function Summary({ answer }: { answer: Answer }): JSX.Element {
  const address = useAddress();
  const [budget, setBudget] = useChoice<string>("budget", [
    BUDGETS[0].value,
    ...BUDGETS.slice(1).map(({ value }) => value),
  ]);
  const percentiles = ([50, 95, 99] as const).flatMap((percent) => {
    const time = answer[`p${percent}_ns`];
    return time === null ? [] : [`p${percent} ${briefTime(time)}`];
  });
  return (
    <div class="bar">
      {answer.names.length > 1 && (
        <Select
          label="Surface"
          hint="A window, or a series of marks"
          options={answer.names.map((label, index) => ({ value: `${index + 1}`, label }))}
          value={address.get("surface") ?? "1"}
          onChange={(surface) => go({ surface })}
        />
      )}
      <span class="grow clipped">
        <strong>{countText(answer.count, "frame")}</strong>
        {answer.per_second !== null && `, ${answer.per_second.toFixed(1)} a second`}{" "}
        <span class="quiet">{percentiles.join(" · ")}</span>
      </span>
      <span class={answer.over_budget ? "late" : "quiet"}>
        {grouped(`${answer.over_budget}`)} over
      </span>
      <Select
        label="Budget"
        hint="How long a frame may take, with room for jitter"
        options={BUDGETS}
        value={budget}
        onChange={setBudget}
      />
    </div>
  );
}

function Slowest({ answer }: { answer: Answer }): JSX.Element {
  const longest = answer.slowest[0]?.time_ns ?? 1;
  return (
    <Table
      name="Slowest frames"
      headings={[
        ["Time", "How long the frame took.", "number"],
        ["Frame", "Its number. Click to show only this frame.", "number"],
        ["Mostly", "What explains most of its excess over a usual frame.", "wide"],
      ]}
    >
      {answer.slowest.map((frame) => {
        const { number, time_ns, cause } = frame;
        return (
          <tr
            key={number}
            aria-current={number === answer.chosen?.number}
            onClick={() => go(rangeChanges(stretchOf(frame)))}
          >
            <td
              class={`number figure${time_ns > answer.budget_ns ? " late" : ""}`}
              style={barStyle({ percent: (100 * time_ns) / longest })}
            >
              {briefTime(time_ns)}
            </td>
            <td class="number">
              <button type="button" class="plain" title="Show only this frame, in every view">
                {grouped(`${number}`)}
              </button>
            </td>
            <td class="text">
              {cause?.place?.name ?? cause?.callee}{" "}
              <span class="quiet">{cause?.place && placeText(cause.place)}</span>
            </td>
          </tr>
        );
      })}
    </Table>
  );
}

function Facts({ frame, usual }: { frame: Frame; usual: Figures }): JSX.Element {
  const facts = FACTS.flatMap(([label, key, text]) => {
    const [own, other] = [frame[key], usual[key]];
    return own === null || (!own && !other) ? [] : [{ label, own: text(own), other, text }];
  });
  return (
    <p class="frame-facts">
      <span>
        <strong>Frame {grouped(`${frame.number}`)}</strong> {briefTime(frame.time_ns)}{" "}
        <span class="quiet">(usually {briefTime(usual.time_ns)})</span>
      </span>
      {facts.map(({ label, own, other, text }) => (
        <span key={label}>
          {label} {own} {other !== null && <span class="quiet">({text(other)})</span>}
        </span>
      ))}
    </p>
  );
}

function Differences({ frame, usual }: { frame: Frame; usual: Figures }): JSX.Element {
  const { events } = useProfile();
  const also = events.some(({ name }) => name === WITH_WAITS.event) ? WITH_WAITS : {};
  return (
    <Table
      name="Differences from a usual frame"
      headings={[
        ["More", "How much longer it took here than in a usual frame.", "number"],
        ["Time", "How long it took in this frame.", "number"],
        ["Usual", "The mean over the middle half of the frames.", "number"],
        ["In", "The innermost line of your own. Point at it for its stack.", "wide"],
        ["State", "Whether the thread was running, or why it waited."],
      ]}
      lead={<Facts frame={frame} usual={usual} />}
    >
      {frame.differences.map((doing, index) => (
        <tr key={index}>
          <td class="number figure" style={barStyle(doing.excess)}>
            {Number(doing.excess.value) > 0 && "+"}
            {absoluteText(doing.excess)}
          </td>
          <td class="number">{absoluteText(doing.time)}</td>
          <td class="number quiet">{absoluteText(doing.usual)}</td>
          <SiteCell site={doing} also={also} />
          <td>
            {doing.state && <StateLabel state={doing.state} />}{" "}
            {doing.thread && <span class="quiet">in thread {doing.thread}</span>}
          </td>
        </tr>
      ))}
    </Table>
  );
}

export function Frames(): JSX.Element | null {
  const address = useAddress();
  const { duration_ns = 0 } = useProfile();
  const range = useRange() ?? [0, duration_ns];
  const { answer, error } = useQuery<Answer>("frames", {
    ...within(range),
    surface: address.get("surface") ?? "",
    budget: address.get("budget") ?? "",
  });
  if (error) return <Failure error={error} />;
  if (!answer) return null;
  return (
    <>
      <Summary answer={answer} />
      <div class="pair">
        <Slowest answer={answer} />
        {answer.chosen ? (
          <Differences frame={answer.chosen} usual={answer.usual} />
        ) : (
          <Empty why="No frame is in the chosen range." />
        )}
      </div>
    </>
  );
}
