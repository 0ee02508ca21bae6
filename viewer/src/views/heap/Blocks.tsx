// Histograms of the blocks' sizes and lifetimes, with the selection's part of each bar.
import type { JSX } from "preact";
import { useChoice } from "../../address";
import type { Exact } from "../../api";
import { useSubject } from "../../context";
import { useManner } from "../../manner";
import { Segments } from "../../parts/controls";
import { Empty, Failure } from "../../parts/Empty";
import { useQuery } from "../../query";
import { grouped, sizeText } from "../../text";

interface Bin {
  /** Absent for the blocks that were never freed. */
  up_to?: Exact;
  count: Exact;
  bytes?: Exact;
  selected?: Exact;
  selected_bytes?: Exact;
}

const MEASURES = [
  { value: "count", label: "Blocks", hint: "How many blocks have each size" },
  { value: "bytes", label: "Bytes", hint: "How many bytes were allocated in blocks of each size" },
] as const;

function sizeLabel({ up_to }: Bin): string {
  return `≤ ${sizeText(up_to)}`;
}

function lifeLabel({ up_to }: Bin): string {
  if (!up_to) return "never freed";
  return up_to === "0" ? "temporary" : `≤ ${grouped(up_to)}`;
}

interface Props {
  title: string;
  bins: Bin[];
  label: (bin: Bin) => string;
  isOfBytes?: boolean;
}

function Histogram({ title, bins, label, isOfBytes }: Props): JSX.Element {
  const text = isOfBytes ? sizeText : grouped;
  const amounts = bins.map((bin) =>
    isOfBytes ? [bin.bytes, bin.selected_bytes] : [bin.count, bin.selected],
  );
  const most = Math.max(1, ...amounts.map(([all]) => Number(all ?? 0)));
  const width = (amount?: Exact): string =>
    `width:${Number(amount ?? 0) ? `max(1px,${(100 * Number(amount)) / most}%)` : 0}`;
  return (
    <table class="histogram">
      <caption>{title}</caption>
      <tbody>
        {bins.map((bin, index) => {
          const [all = "0", selected] = amounts[index] ?? [];
          return (
            <tr key={bin.up_to}>
              <th scope="row">{label(bin)}</th>
              <td class={all === "0" ? "faint" : ""}>{text(all)}</td>
              <td class="histogram-selected">{selected && text(selected)}</td>
              <td class="histogram-bar">
                <div style={width(all)} />
                <div style={width(selected)} />
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

export function Blocks(): JSX.Element | null {
  const [measure, setMeasure] = useChoice("blocks", ["count", "bytes"]);
  const selection = useManner().nameText(useSubject());
  const { answer, error } = useQuery<{ sizes: Bin[]; lifetimes: Bin[] }>("blocks");
  if (error) return <Failure error={error} />;
  if (!answer) return null;
  if (!answer.sizes.length)
    return (
      <Empty why="This profile has no sizes of blocks." command="quern heap -- PROGRAM">
        To record every allocation:
      </Empty>
    );
  return (
    <>
      <div class="bar">
        <Segments label="Measure" options={MEASURES} value={measure} onChange={setMeasure} />
        <span class="histogram-selected clipped">■ In or under {selection}</span>
      </div>
      <div class="histograms">
        <Histogram
          title="Sizes"
          bins={answer.sizes}
          label={sizeLabel}
          isOfBytes={measure === "bytes"}
        />
        {answer.lifetimes.length > 0 && (
          <Histogram
            title="Lifetimes, in the thread's allocations meanwhile"
            bins={answer.lifetimes}
            label={lifeLabel}
          />
        )}
      </div>
    </>
  );
}
