// The heap over time, stacked by those who hold it; and allocations and other memory over time.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { go, lineOf, select, useAddress, useChoice } from "../../address";
import { Segments } from "../../parts/controls";
import { Empty, Failure } from "../../parts/Empty";
import { useQuery } from "../../query";
import { countText, sizeText } from "../../text";
import { type Chart, CLOCK_WORDS, clockText, type Moment, seriesOf } from "./chart";
import { type Held, Legend } from "./Legend";
import { Plot, type Pointing } from "./Plot";
import "./heap.css";

interface Answer {
  /** How many of the chosen parts have one. */
  heaps: number;
  chart?: Chart;
}

const PLOTTED = [
  { value: "live", label: "Live", hint: "The bytes that are allocated and not yet freed" },
  { value: "allocations", label: "Allocations", hint: "Allocations and temporaries so far" },
  { value: "memory", label: "Memory", hint: "The heap beside resident and mapped memory" },
] as const;

const HOLDERS = [
  {
    value: "site",
    label: "Lines",
    hint: "Each block goes to the innermost line of yours on its stack, if there is one",
  },
  {
    value: "own",
    label: "Functions",
    hint: "Each block goes to the function that holds that line",
  },
  {
    value: "allocator",
    label: "Allocator's caller",
    hint: "Each block goes to the function that called malloc or new, as self cost does",
  },
] as const;

function Readout({ chart, moment }: { chart: Chart; moment: Moment }): JSX.Element {
  const facts = [
    `after ${clockText(chart.clock, moment.time)}${CLOCK_WORDS[chart.clock]}`,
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

function History({ chart, heaps }: Required<Answer>): JSX.Element {
  const [by, setBy] = useHolders();
  const [plotted, setPlotted] = useChoice("heap", ["live", "allocations", "memory"]);
  const [pointing, setPointing] = useState<Pointing>({});
  const series = useMemo(() => seriesOf(chart, plotted), [chart, plotted]);
  const wanted = Number(useAddress().get("moment") ?? -1);
  const kept = chart.moments[wanted] && wanted;
  const moment = chart.moments[pointing.moment ?? -1] ? pointing.moment : undefined;
  const shown = moment ?? kept ?? chart.peak;
  const held = useQuery<{ moment?: number; holders: Held[] }>("held", {
    by,
    moment: `${kept ?? ""}`,
    select: "f0",
  });
  const isListed = series.isStacked && held.isCurrent && held.answer?.moment === shown;

  function keep({ moment, band }: Pointing): void {
    const name = series.bands[band ?? -1]?.name;
    const changes = { moment: `${moment ?? ""}` };
    if (name?.key) select(name.key, { ...(by === "site" && lineOf(name)), ...changes });
    else go(changes);
  }

  return (
    <>
      <div class="bar">
        {chart.moments.at(-1)?.allocations && (
          <Segments label="Figure" options={PLOTTED} value={plotted} onChange={setPlotted} />
        )}
        {series.isStacked && (
          <Segments label="Holders" options={HOLDERS} value={by} onChange={setBy} />
        )}
        <Readout chart={chart} moment={chart.moments[shown] as Moment} />
        <Remarks chart={chart} heaps={heaps} />
      </div>
      <div class="heap">
        <Plot
          chart={chart}
          series={series}
          pointing={{ ...pointing, moment }}
          kept={kept}
          onPoint={setPointing}
          onKeep={keep}
        />
        <Legend
          chart={chart}
          series={series}
          moment={shown}
          held={(isListed && held.answer?.holders) || []}
          showsLines={by === "site"}
          pointed={pointing.band}
          onPoint={(band) => setPointing({ band })}
        />
      </div>
    </>
  );
}

function useHolders(): ReturnType<typeof useChoice<(typeof HOLDERS)[number]["value"]>> {
  return useChoice("holders", ["site", "own", "allocator"]);
}

export function Heap(): JSX.Element | null {
  const [by] = useHolders();
  const { answer, error } = useQuery<Answer>("heap", { by });
  if (error) return <Failure error={error} />;
  if (!answer) return null;
  if (!answer.chart) return <Empty why="The chosen threads have no heap over time." />;
  return <History chart={answer.chart} heaps={answer.heaps} />;
}
