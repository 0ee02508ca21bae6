// Each function's cost against the size of the input, on logarithmic axes: a power is a straight line.
import type { JSX } from "preact";
import { select } from "../address";
import type { Name } from "../api";
import { PALETTE } from "../colours";
import { useManner } from "../manner";
import { Caution } from "../parts/Caution";
import { Failure } from "../parts/Empty";
import { useQuery } from "../query";
import { brief, grouped, nameDetails } from "../text";
import "./growth.css";

interface Fitted {
  exponent: number;
  class: string;
  costs: number[];
}

type Point = [size: number, cost: number];
type Grower = Name & Fitted & { dominant?: true; projected: Point[] };

interface Answer {
  sizes: number[];
  total: Fitted;
  verdict: string;
  functions: Grower[];
}

const [WIDTH, HEIGHT, LEFT, MARGIN, BOTTOM] = [560, 380, 62, 14, 34];
const MOST_TICKS = 8;

/** Maps the logarithms of some values onto a stretch of the picture. */
function axisOf(values: number[], start: number, end: number) {
  const logs = values.map(Math.log10);
  const [low, high] = [Math.min(...logs) - 0.05, Math.max(...logs) + 0.05];
  const stride = Math.ceil((high - low) / MOST_TICKS);
  const ticks = [];
  for (let power = Math.floor(low); power <= high; power += stride)
    for (const digit of high - low < 2.5 ? [1, 2, 5] : [1]) ticks.push(digit * 10 ** power);
  return {
    at: (value: number) => start + ((Math.log10(value) - low) / (high - low)) * (end - start),
    ticks: ticks.filter((tick) => Math.log10(tick) >= low && Math.log10(tick) <= high),
  };
}

const colourOf = (index: number): string => PALETTE[index % PALETTE.length] as string;
const isDrawable = ([, cost]: Point): boolean => cost > 0;

function Plot({ sizes, total, functions }: Answer): JSX.Element {
  const measured = ({ costs }: Fitted): Point[] =>
    costs.map((cost, index): Point => [sizes[index] as number, cost]).filter(isDrawable);
  const all = [...measured(total), ...functions.flatMap((f) => [...measured(f), ...f.projected])];
  const x = axisOf(
    all.map(([size]) => size),
    LEFT,
    WIDTH - MARGIN,
  );
  const y = axisOf(
    all.filter(isDrawable).map(([, cost]) => cost),
    HEIGHT - BOTTOM,
    MARGIN,
  );
  const line = (points: Point[]): string =>
    points
      .filter(isDrawable)
      .map(([size, cost]) => `${x.at(size)},${y.at(cost)}`)
      .join(" ");
  return (
    <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="Cost against size">
      {x.ticks.map((tick) => (
        <g key={tick} transform={`translate(${x.at(tick)})`}>
          <path class="rule" d={`M0 ${MARGIN}V${HEIGHT - BOTTOM}`} />
          <text y={HEIGHT - BOTTOM + 14} text-anchor="middle">
            {brief(`${tick}`)}
          </text>
        </g>
      ))}
      {y.ticks.map((tick) => (
        <g key={tick} transform={`translate(0 ${y.at(tick)})`}>
          <path class="rule" d={`M${LEFT} 0H${WIDTH - MARGIN}`} />
          <text x={LEFT - 5} y={4} text-anchor="end">
            {brief(`${tick}`)}
          </text>
        </g>
      ))}
      <text x={(LEFT + WIDTH) / 2} y={HEIGHT - 3} text-anchor="middle">
        n
      </text>
      <polyline class="faint" points={line(measured(total))} />
      {functions.map((grower, index) => (
        <g key={grower.key} class={grower.selected && "chosen"} style={{ color: colourOf(index) }}>
          <polyline points={line(measured(grower))} />
          <polyline
            class="projected"
            points={line([...measured(grower).slice(-1), ...grower.projected])}
          />
          {measured(grower).map(([size, cost]) => (
            <circle key={size} cx={x.at(size)} cy={y.at(cost)} r={3.5}>
              <title>{`${grower.name}: ${grouped(`${cost}`)} at n = ${grouped(`${size}`)}`}</title>
            </circle>
          ))}
        </g>
      ))}
    </svg>
  );
}

function Fit(fitted: Fitted): JSX.Element {
  return (
    <>
      <td>{fitted.class}</td>
      <td class="number">{fitted.exponent.toFixed(2)}</td>
    </>
  );
}

export function Growth(): JSX.Element | null {
  const { answer, error } = useQuery<Answer>("growth");
  const { nameText } = useManner();
  if (error) return <Failure error={error} />;
  if (!answer) return null;
  return (
    <>
      <Caution>{answer.verdict}</Caution>
      <div class="growth">
        <Plot {...answer} />
        <div>
          <table class="rows" aria-label="Growth">
            <tr>
              <th title="The costliest, the one that will dominate, and the selection">Function</th>
              <th>Class</th>
              <th class="number">Exponent</th>
            </tr>
            <tr>
              <td class="text">
                <span class="swatch faint" />
                All
              </td>
              <Fit {...answer.total} />
            </tr>
            {answer.functions.map((grower, index) => (
              <tr key={grower.key} aria-current={grower.selected}>
                <td class="text">
                  <button
                    type="button"
                    class="plain"
                    title={nameDetails(grower)}
                    onClick={() => select(grower.key ?? "")}
                  >
                    <span class="swatch" style={{ color: colourOf(index) }} />
                    {nameText(grower)}
                  </button>
                </td>
                <Fit {...grower} />
              </tr>
            ))}
          </table>
          <p class="quiet">Self costs. Dashes are projected. The other views add up all sizes.</p>
        </div>
      </div>
    </>
  );
}
