// The bands over time, with the peak, the selection's share and a cursor.
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { useSize } from "../../parts/size";
import { brief, sizeText } from "../../text";
import { type Chart, clockText, type Series } from "./chart";
import { type Geometry, geometryOf, MARGIN, momentAt, steps } from "./geometry";

export interface Pointing {
  moment?: number;
  band?: number;
}

interface Props {
  chart: Chart;
  series: Series;
  pointing: Pointing;
  /** The moment that was last clicked. */
  kept?: number;
  onPoint: (pointing: Pointing) => void;
  onKeep: (pointing: Pointing) => void;
}

function Axes({ chart, series, geometry }: Props & { geometry: Geometry }): JSX.Element {
  const ROOM_FOR_LABEL = 14;
  const { sizeTicks, timeTicks, xs, floor } = geometry;
  const right = xs.at(-1) ?? 0;
  return (
    <g class="heap-axes">
      {sizeTicks.map(({ value, at }) => (
        <g key={value}>
          <path d={`M${MARGIN.left},${at}H${right}`} />
          <text x={MARGIN.left - 6} y={at + 4} text-anchor="end">
            {series.isOfBytes ? sizeText(value) : brief(`${value}`)}
          </text>
        </g>
      ))}
      {timeTicks.map(({ value, at }) => (
        <g key={value}>
          <path d={`M${at},${floor}v4`} />
          <text x={at} y={floor + 15} text-anchor={right - at < ROOM_FOR_LABEL ? "end" : "middle"}>
            {value ? clockText(chart.clock, value) : 0}
          </text>
        </g>
      ))}
    </g>
  );
}

function Peak({ chart, geometry }: { chart: Chart; geometry: Geometry }): JSX.Element {
  const { xs, floor } = geometry;
  const x = xs[chart.peak] ?? 0;
  const isOnRight = x > (xs.at(-1) ?? 0) / 2;
  return (
    <g class="heap-peak">
      <path d={`M${x},4V${floor}`} />
      <text x={isOnRight ? x - 5 : x + 5} y={14} text-anchor={isOnRight ? "end" : "start"}>
        Heap's peak: {sizeText(chart.moments[chart.peak]?.live)}
      </text>
    </g>
  );
}

/** Each band is drawn down to the floor, the highest first, so that no seam shows between them. */
function areasOf({ xs, tops, floor }: Geometry): string[] {
  return tops.map((ys) => `${steps(xs, ys)}V${floor}H${xs[0]}Z`);
}

function Layers({
  chart,
  series,
  pointing,
  geometry,
}: Props & { geometry: Geometry }): JSX.Element {
  const { xs, y, floor } = geometry;
  const areas = useMemo(() => areasOf(geometry), [geometry]);
  const selection = chart.moments.map(({ selected }) => y(Number(selected ?? 0)));
  const detailed = chart.moments.flatMap(({ estimate }, at) => (estimate ? [] : [xs[at]]));
  const isDimmed = (band: number): boolean => (pointing.band ?? band) !== band;
  return (
    <>
      {series.bands
        .map(({ colour }, band) => (
          <path
            key={colour}
            class={isDimmed(band) ? "heap-band dimmed" : "heap-band"}
            data-band={band}
            style={`--band:${colour}`}
            d={areas[band]}
          />
        ))
        .reverse()}
      {chart.moments.some(({ selected }) => selected) && (
        <path class="heap-selection" d={steps(xs, selection)} />
      )}
      {detailed.length < chart.moments.length && (
        <path class="heap-detailed" d={detailed.map((x) => `M${x},${floor}v-5`).join("")} />
      )}
    </>
  );
}

function Drawing(props: Props & { geometry: Geometry }): JSX.Element {
  const { chart, series, pointing, kept, geometry } = props;
  const { xs, tops, floor } = geometry;
  const mark = (moment: number): string => `M${xs[moment]},${MARGIN.top}V${floor}`;
  return (
    <svg aria-hidden="true">
      <Axes {...props} />
      {series.isStacked ? (
        <Layers {...props} />
      ) : (
        series.bands.map(({ colour }, band) => (
          <path key={colour} class="heap-level" stroke={colour} d={steps(xs, tops[band] ?? [])} />
        ))
      )}
      <Peak chart={chart} geometry={geometry} />
      {kept !== undefined && <path class="heap-kept" d={mark(kept)} />}
      {pointing.moment !== undefined && <path class="heap-cursor" d={mark(pointing.moment)} />}
    </svg>
  );
}

function bandAt(event: Event): number | undefined {
  const band = (event.target as Element).getAttribute("data-band");
  return band ? Number(band) : undefined;
}

export function Plot(props: Props): JSX.Element {
  const { chart, series, pointing, kept, onPoint, onKeep } = props;
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const geometry = useMemo(() => size && geometryOf(chart, series, size), [chart, series, size]);

  function pointedBy(event: MouseEvent): Pointing {
    const x = event.clientX - (element.current?.getBoundingClientRect().left ?? 0);
    return { moment: geometry && momentAt(geometry.xs, chart.peak, x), band: bandAt(event) };
  }

  function onKeyDown(event: KeyboardEvent): void {
    const here = pointing.moment ?? kept ?? chart.peak;
    if (event.key === "Enter") onKeep({ moment: here });
    if (event.key === "Escape") onKeep({});
    const last = chart.moments.length - 1;
    const next = {
      ArrowLeft: here - 1,
      ArrowRight: here + 1,
      Home: 0,
      End: last,
      Escape: chart.peak,
    }[event.key];
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    onPoint({ moment: Math.max(0, Math.min(last, next)) });
  }

  return (
    <div
      ref={element}
      class="picture heap-plot"
      role="application"
      aria-label="Heap over time"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it is driven by the keyboard
      tabIndex={0}
      onPointerMove={(event) => onPoint(pointedBy(event))}
      onPointerLeave={() => onPoint({})}
      onClick={(event) => onKeep(pointedBy(event))}
      onKeyDown={onKeyDown}
    >
      {geometry && <Drawing {...props} geometry={geometry} />}
    </div>
  );
}
