// The heap over time, stacked by the functions that hold it.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { useChoice } from "../../address";
import { Segments } from "../../parts/controls";
import { Empty, Failure } from "../../parts/Empty";
import { useQuery } from "../../query";
import { countText } from "../../text";
import { bandsOf, type Chart, CLOCK_WORDS, type Moment, sizeText, timeText } from "./chart";
import { Legend } from "./Legend";
import { Plot, type Pointing } from "./Plot";
import "./heap.css";

interface Answer {
  /** How many of the chosen parts have one. */
  heaps: number;
  chart?: Chart;
}

const HOLDERS = [
  {
    value: "own",
    label: "Your code",
    hint: "Each block goes to the innermost function of yours on its stack, if there is one",
  },
  {
    value: "allocator",
    label: "Allocator's caller",
    hint: "Each block goes to the function that called malloc or new, as self cost does",
  },
] as const;

function Readout({ chart, moment }: { chart: Chart; moment: Moment }): JSX.Element {
  const facts = [
    `after ${timeText(chart.clock, moment.time)}${CLOCK_WORDS[chart.clock]}`,
    moment.allocations && `${countText(moment.allocations, "allocation")} so far`,
    moment.resident && `${sizeText(moment.resident)} resident`,
  ];
  return (
    <output class="heap-readout clipped" aria-label="Moment">
      <strong>
        {countText(moment.live, "byte")}{" "}
        {moment === chart.moments[chart.peak] ? "at the peak" : "live"}
      </strong>
      <span class="quiet"> {facts.filter(Boolean).join(" · ")}</span>
    </output>
  );
}

function Remarks({ chart, heaps }: { chart: Chart; heaps: number }): JSX.Element {
  return (
    <span class="accuracy">
      {heaps > 1 && (
        <span class="tag" title="It has the highest peak. Choose another in Threads and parts.">
          Part {chart.part}, of {heaps} heaps
        </span>
      )}
      {chart.holders.length > 0 && chart.moments.some(({ estimate }) => estimate) && (
        <span
          class="tag estimated"
          title="The height is exact, but only the snapshots that are marked on the axis say who holds it. Massif details them all with --detailed-freq=1."
        >
          ~ Bands estimated between marks
        </span>
      )}
    </span>
  );
}

function History({
  chart,
  heaps,
  controls,
}: Required<Answer> & { controls: JSX.Element }): JSX.Element {
  const [pointing, setPointing] = useState<Pointing>({});
  const bands = useMemo(() => bandsOf(chart), [chart]);
  const moment = (chart.moments[pointing.moment ?? -1] ?? chart.moments[chart.peak]) as Moment;
  return (
    <>
      <div class="bar">
        {controls}
        <Readout chart={chart} moment={moment} />
        <Remarks chart={chart} heaps={heaps} />
      </div>
      <div class="heap">
        <Plot chart={chart} bands={bands} pointing={pointing} onPoint={setPointing} />
        <Legend
          bands={bands}
          moment={moment}
          pointed={pointing.band}
          onPoint={(band) => setPointing({ band })}
        />
      </div>
    </>
  );
}

export function Heap(): JSX.Element | null {
  const [by, setBy] = useChoice("holders", ["own", "allocator"]);
  const { answer, error } = useQuery<Answer>("heap", { by });
  if (error) return <Failure error={error} />;
  if (!answer) return null;
  if (!answer.chart) return <Empty why="The chosen threads have no heap over time." />;
  return (
    <History
      chart={answer.chart}
      heaps={answer.heaps}
      controls={<Segments label="Holders" options={HOLDERS} value={by} onChange={setBy} />}
    />
  );
}
