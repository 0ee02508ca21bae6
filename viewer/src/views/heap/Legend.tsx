// What each band holds at the moment pointed at, or else at the one that was kept.
import type { JSX } from "preact";
import { lineOf, select } from "../../address";
import type { Exact, Name } from "../../api";
import { useSubject } from "../../context";
import { useManner } from "../../manner";
import { countText, grouped, nameDetails, placeText, sizeText } from "../../text";
import type { Chart, Holder, Moment, Series } from "./chart";

export interface Held extends Holder {
  bytes: Exact;
}

function Bytes({ bytes = "0", isEstimate }: { bytes?: Exact; isEstimate?: boolean }): JSX.Element {
  return (
    <span class={bytes === "0" ? "heap-size faint" : "heap-size"} title={countText(bytes, "byte")}>
      {isEstimate && bytes !== "0" && "~"}
      {sizeText(bytes)}
    </span>
  );
}

interface EntryProps {
  name: Name;
  colour: string;
  showsLine: boolean;
  isPointed?: boolean;
  onPoint?: (isOver: boolean) => void;
  children: JSX.Element;
}

function Entry({ name, colour, showsLine, isPointed, onPoint, children }: EntryProps): JSX.Element {
  return (
    <button
      type="button"
      class={isPointed ? "heap-row pointed" : "heap-row"}
      title={nameDetails(name)}
      aria-current={name.selected}
      aria-disabled={!name.key}
      onClick={() => name.key && select(name.key, showsLine ? lineOf(name) : {})}
      onPointerEnter={() => onPoint?.(true)}
      onPointerLeave={() => onPoint?.(false)}
    >
      <span class="swatch" style={`color:${colour}`} />
      <span class="clipped">
        {useManner().nameText(name)}
        {showsLine && name.line && <span class="quiet"> {placeText(name)}</span>}
      </span>
      {children}
    </button>
  );
}

interface Props {
  chart: Chart;
  series: Series;
  moment: number;
  /** All that hold anything then, if that has been asked for. */
  held: Held[];
  showsLines: boolean;
  pointed?: number;
  onPoint: (band?: number) => void;
}

export function Legend(props: Props): JSX.Element {
  const { chart, series, held, showsLines, pointed, onPoint } = props;
  const moment = chart.moments[props.moment] as Moment;
  const others = held.filter(({ id }) => !chart.holders.some((holder) => holder.id === id));
  const selection = useManner().nameText(useSubject());
  return (
    <section class="heap-legend" aria-label="Holders">
      {series.bands.map(({ name, colour, amount, isHeld }, band) => (
        <Entry
          key={colour}
          name={name}
          colour={colour}
          showsLine={showsLines}
          isPointed={band === pointed}
          onPoint={(isOver) => onPoint(isOver ? band : undefined)}
        >
          {series.isOfBytes ? (
            <Bytes bytes={amount(moment, props.moment)} isEstimate={isHeld && !!moment.estimate} />
          ) : (
            <span class="heap-size">{grouped(amount(moment, props.moment) ?? "0")}</span>
          )}
        </Entry>
      ))}
      {series.isStacked && (
        <div
          class="heap-row"
          title="What the selection and all that it calls allocated. Away from the peak, the smallest stacks are not counted."
        >
          <span class="swatch heap-line" />
          <span class="clipped">In or under {selection}</span>
          <Bytes bytes={moment.selected} isEstimate={!!moment.estimate} />
        </div>
      )}
      {others.length > 0 && <div class="heap-row quiet">Among the others</div>}
      {others.map((holder) => (
        <Entry key={holder.id} name={holder} colour="var(--faint)" showsLine={showsLines}>
          <Bytes bytes={holder.bytes} />
        </Entry>
      ))}
    </section>
  );
}
