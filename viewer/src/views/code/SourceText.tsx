// What stands in the source column: a line, or one of its calls.
import type { JSX } from "preact";
import { useIsCycle } from "../../context";
import { nameDetails, placeText } from "../../text";
import type { CallRow, Excerpt, LineRow, SourceRow } from "./answers";
import { CallLabel } from "./cells";
import { colouredLine } from "./syntax";

/** As in listing.css. */
const TAB_WIDTH = 8;

function indentationOf(text = ""): number {
  let width = 0;
  for (const blank of text.match(/^[ \t]*/)?.[0] ?? "")
    width += blank === " " ? 1 : TAB_WIDTH - (width % TAB_WIDTH);
  return width;
}

function NoLine(): JSX.Element {
  const text = useIsCycle() ? "Its functions, and the calls from outside it" : "Code with no line";
  return <span class="remark quiet">{text}</span>;
}

export function LineText({ line, excerpt }: { line?: number; excerpt?: Excerpt }): JSX.Element {
  if (!line) return <NoLine />;
  if (!excerpt) return <span class="remark quiet">In an unknown file</span>;
  if (line >= excerpt.first + excerpt.lines.length)
    return <span class="remark faint">{placeText({ name: "", file: excerpt.file, line })}</span>;
  return <div class="code-text">{colouredLine(excerpt, line)}</div>;
}

interface FoldProps {
  class: string;
  label: string;
  isUnfolded: boolean;
  onToggle: () => void;
  children?: string;
}

/** The keyboard reaches these through the listing's cursor, so the focus stays with the listing. */
function Fold({ label, isUnfolded, onToggle, ...rest }: FoldProps): JSX.Element {
  return (
    <button
      {...rest}
      type="button"
      tabIndex={-1}
      aria-expanded={isUnfolded}
      aria-label={label}
      title={label}
      onMouseDown={(event) => event.preventDefault()}
      onClick={(event) => {
        event.stopPropagation();
        event.currentTarget.closest("section")?.focus();
        onToggle();
      }}
      onDblClick={(event) => event.stopPropagation()}
    />
  );
}

/** After a line whose calls are all too slight to be listed. */
export function UnlistedCalls(props: { count: number; onToggle: () => void }): JSX.Element {
  return (
    <span class="remark">
      <Fold
        class="tag"
        label="List the calls of the line"
        isUnfolded={false}
        onToggle={props.onToggle}
      >
        {`→ ${props.count}`}
      </Fold>
    </span>
  );
}

interface CallProps {
  call: CallRow;
  /** The row that it stands under, and the line that both belong to. */
  caller?: SourceRow;
  line?: LineRow;
  excerpt?: Excerpt;
  /** Whether it comes straight after the line. */
  isFirst: boolean;
  onToggle: (row: SourceRow) => void;
}

/** It is indented like its line, so that it does not break up the shape of the code. */
export function CallText({
  call,
  caller,
  line,
  excerpt,
  isFirst,
  onToggle,
}: CallProps): JSX.Element {
  const text = excerpt?.lines[(line?.line ?? 0) - excerpt.first];
  return (
    <div style={{ paddingLeft: `${indentationOf(text) + (caller === line ? 0 : 2)}ch` }}>
      <span class="remark">
        {call.kind === "call" ? (
          <span class="sign">→</span>
        ) : (
          <Fold
            class="sign"
            label={`${call.unfolded ? "Fold" : "Unfold"} ${call.name}`}
            isUnfolded={!!call.unfolded}
            onToggle={() => onToggle(call)}
          />
        )}
        <CallLabel call={call} />
        {call.unfolded && (
          <span class="quiet" title={nameDetails(call)}>{` ${placeText(call)}`}</span>
        )}
        {line && (call.more || (isFirst && line.unfolded)) && (
          <Fold
            class="tag"
            label={line.unfolded ? "List fewer calls" : "List all calls of the line"}
            isUnfolded={!!line.unfolded}
            onToggle={() => onToggle(line)}
          >
            {line.unfolded ? "fewer" : `${call.more} more`}
          </Fold>
        )}
      </span>
    </div>
  );
}
