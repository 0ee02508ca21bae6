// What each band holds at the moment pointed at, or else at the peak.
import type { JSX } from "preact";
import { select } from "../../address";
import type { Exact } from "../../api";
import { useSubject } from "../../context";
import { useManner } from "../../manner";
import { countText, nameDetails } from "../../text";
import { type Band, type Moment, sizeText } from "./chart";

function Bytes({ bytes = "0", isEstimate }: { bytes?: Exact; isEstimate?: boolean }): JSX.Element {
  return (
    <span class={bytes === "0" ? "heap-size faint" : "heap-size"} title={countText(bytes, "byte")}>
      {isEstimate && bytes !== "0" && "~"}
      {sizeText(bytes)}
    </span>
  );
}

interface Props {
  bands: Band[];
  moment: Moment;
  pointed?: number;
  onPoint: (band?: number) => void;
}

export function Legend({ bands, moment, pointed, onPoint }: Props): JSX.Element {
  const { nameText } = useManner();
  const subject = useSubject();
  return (
    <section class="heap-legend" aria-label="Holders">
      {bands.map(({ name, colour, bytes, isHeld }, band) => (
        <button
          key={colour}
          type="button"
          class={band === pointed ? "heap-row pointed" : "heap-row"}
          title={nameDetails(name)}
          aria-current={name.selected}
          aria-disabled={!name.key}
          onClick={() => name.key && select(name.key)}
          onPointerEnter={() => onPoint(band)}
          onPointerLeave={() => onPoint()}
        >
          <span class="swatch" style={`color:${colour}`} />
          <span class="clipped">{nameText(name)}</span>
          <Bytes bytes={bytes(moment)} isEstimate={isHeld && !!moment.estimate} />
        </button>
      ))}
      <div
        class="heap-row"
        title="What the selection and all that it calls allocated. Away from the peak, the smallest stacks are not counted."
      >
        <span class="swatch heap-line" />
        <span class="clipped">In or under {nameText(subject)}</span>
        <Bytes bytes={moment.selected} isEstimate={!!moment.estimate} />
      </div>
    </section>
  );
}
