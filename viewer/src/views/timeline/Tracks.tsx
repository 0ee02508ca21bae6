// The ruler, the rows in sight, and what lies over them: the range and the cursor.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { go, lineOf, select, useAddress } from "../../address";
import type { Stretch, Thread } from "../../api";
import { useProfile } from "../../context";
import { Failure } from "../../parts/Empty";
import { useSpanInSight } from "../../parts/scrolling";
import { useSize } from "../../parts/size";
import { Tooltip } from "../../parts/Tooltip";
import { request, useQuery } from "../../query";
import { WITH_WAITS } from "../../states";
import { timeText } from "../../text";
import { rangesOf, useChosenThreads } from "../../threads";
import { type Activity, type Lane, type Lanes, within } from "./answers";
import { Doing } from "./Doing";
import { type Cursor, useGestures } from "./gestures";
import { boxOf, clipped, lengthOf, rangeChanges, roundStep, shareOf, useRange } from "./scale";
import { Track } from "./Track";

/** As in timeline.css. */
const TRACK_HEIGHT = 18;
const LEAST_TICK_PX = 80;
const LABEL_PX = 56;
const MOMENT_PX = 2;
const MOST_COLUMNS = 8192;

function Ticks({ window, width }: { window: Stretch; width: number }): JSX.Element {
  const step = roundStep((LEAST_TICK_PX * lengthOf(window)) / width);
  const ticks = [];
  const end = window[1] - (LABEL_PX * lengthOf(window)) / width; // Half a label would mislead.
  for (let time = Math.ceil(window[0] / step) * step; time < end; time += step)
    ticks.push(
      <span key={time} style={{ left: `${100 * shareOf(window, time)}%` }}>
        {timeText(time, step, window[1])}
      </span>,
    );
  return <>{ticks}</>;
}

function isIn(lane: Lane, { id, part }: Thread): boolean {
  return lane.kind === "thread" ? id === lane.thread : part === lane.part;
}

interface Props {
  window: Stretch;
  setWindow: (window: Stretch) => void;
  rowCount: number;
  /** How many are in sight at once, besides the sum of all. */
  shownCount: number;
}

export function Tracks({ window, setWindow, rowCount, shownCount }: Props): JSX.Element {
  const address = useAddress();
  const { threads, duration_ns: duration = 0, has_timed_costs } = useProfile();
  const chosen = useChosenThreads();
  const range = useRange();
  const ruler = useRef<HTMLDivElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const width = useSize(ruler)?.width ?? 0;
  const sight = useSpanInSight(scroller, TRACK_HEIGHT);
  const columns = Math.min(MOST_COLUMNS, Math.round(width * devicePixelRatio));
  const asked = { ...within(window), width: `${columns}`, budget: address.get("budget") ?? "" };
  // The sum of one thread says nothing new.
  const hasSum = rowCount > 2 || !shownCount;
  const sum = useQuery<Lanes>("timeline", { ...asked, count: "1" }, width > 0 && hasSum).answer;
  const { answer: page, error } = useQuery<Lanes>(
    "timeline",
    { ...asked, offset: `${sight.first + 1}`, count: `${sight.count}` },
    width > 0 && shownCount > 0,
  );
  const laneAt = (row: number): Lane | undefined =>
    row ? page?.rows[row - page.offset] : sum?.rows[0];

  function momentAt(time: number): Stretch {
    const length = Math.ceil((MOMENT_PX * lengthOf(window)) / width);
    const start = Math.max(0, Math.min(duration - length, Math.round(time - length / 2)));
    return [start, start + length];
  }

  async function onOpen({ row, time }: Cursor): Promise<void> {
    const own = { ...within(momentAt(time)), row: `${row}` };
    const { frames = [], range } = await request<Activity>("activity", address, own);
    const surface = laneAt(row)?.number;
    if (range)
      go({ ...rangeChanges(range), detail: "", surface: surface === 1 ? "" : `${surface}` });
    const frame = frames.find(({ own }) => own) ?? frames.find(({ cause }) => !cause);
    if (frame?.key) select(frame.key, { ...lineOf(frame), ...(frames[0]?.cause && WITH_WAITS) });
  }

  function onChooseRow(row: number): void {
    const lane = laneAt(row);
    const wanted = lane ? threads.filter((thread) => isIn(lane, thread)) : [];
    const isAlready = wanted.length === chosen.size && wanted.every(({ id }) => chosen.has(id));
    go({ thread: isAlready ? "" : rangesOf(wanted) });
  }

  const { cursor, draft, handlers } = useGestures({
    ruler,
    duration,
    rowCount: shownCount ? rowCount : 1,
    window,
    setWindow,
    range,
    canChoose: !!has_timed_costs,
    onOpen,
    onChooseRow,
  });

  const keyedRow = cursor && cursor.x === undefined ? cursor.row : 0;
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !keyedRow) return;
    const top = (keyedRow - 1) * TRACK_HEIGHT;
    const least = top + TRACK_HEIGHT - element.clientHeight;
    element.scrollTop = Math.max(least, Math.min(top, element.scrollTop));
  }, [keyedRow]);

  const tracksOf = (lanes?: Lanes): JSX.Element[] | undefined =>
    lanes?.rows.map((lane, at) => (
      <Track
        key={lanes.offset + at}
        lane={lane}
        index={lanes.offset + at}
        window={window}
        drawn={lanes.window}
        isLeftOut={lane.thread !== undefined && !chosen.has(lane.thread)}
        isAtCursor={cursor?.row === lanes.offset + at}
        onChoose={
          lane.kind === "thread" || lane.kind === "process"
            ? () => onChooseRow(lanes.offset + at)
            : undefined
        }
      />
    ));

  function tooltip({ row, time, x, y }: Cursor): JSX.Element | undefined {
    const lane = laneAt(row);
    const left = (ruler.current?.getBoundingClientRect().left ?? 0) + width * shareOf(window, time);
    const bottom = scroller.current?.getBoundingClientRect().bottom ?? 0;
    return (
      lane && (
        <Tooltip x={x ?? left} y={y ?? bottom}>
          <Doing key={row} lane={lane} row={row} moment={momentAt(time)} />
        </Tooltip>
      )
    );
  }

  const marked = draft ?? range;
  return (
    <>
      <div
        class="tracks"
        role="application"
        aria-label="Threads over time"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is driven by the keyboard
        tabIndex={0}
        {...handlers}
      >
        <div class="timeline-head">
          <div class="ruler" ref={ruler}>
            {width > 0 && <Ticks window={window} width={width} />}
          </div>
          {hasSum && tracksOf(sum)}
        </div>
        <div
          class="track-list"
          ref={scroller}
          tabIndex={-1}
          style={{ height: Math.min(shownCount, rowCount - 1) * TRACK_HEIGHT }}
        >
          <div
            style={{
              height: (rowCount - 1) * TRACK_HEIGHT,
              paddingTop: ((page?.offset ?? 1) - 1) * TRACK_HEIGHT,
            }}
          >
            {shownCount > 0 && tracksOf(page)}
          </div>
        </div>
        <div class="overlay" style={{ width }}>
          {marked && (
            <div class="range" style={boxOf(window, clipped(window, marked))}>
              {draft && <span>{timeText(lengthOf(draft), lengthOf(window) / width)}</span>}
            </div>
          )}
          {cursor && <div class="hairline" style={boxOf(window, [cursor.time, cursor.time])} />}
        </div>
      </div>
      {error && <Failure error={error} />}
      <div aria-live="polite">{cursor && tooltip(cursor)}</div>
    </>
  );
}
