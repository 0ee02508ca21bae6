// Why source or machine code is lacking, and how to get it.
import type { ComponentChild, JSX } from "preact";
import { STATES_OBJECT } from "../../colours";
import { useIsCycle, useProfile, useSubject } from "../../context";
import { Caution } from "../../parts/Caution";
import { Empty } from "../../parts/Empty";
import { baseName } from "../../text";
import type { Excerpt } from "./answers";

const MOST_NAMED = 3;

function Files({ excerpts }: { excerpts: Excerpt[] }): JSX.Element {
  const paths = [...new Set(excerpts.map(({ file }) => file))];
  const names = paths.length > 1 ? paths.map(baseName) : paths;
  return (
    <strong title={paths.join("\n")}>
      {names.slice(0, MOST_NAMED).join(", ")}
      {names.length > MOST_NAMED && ` and ${names.length - MOST_NAMED} more`}
    </strong>
  );
}

export function SourceCautions({ excerpts }: { excerpts: Excerpt[] }): JSX.Element {
  const { title } = useProfile();
  const newer = excerpts.filter((excerpt) => excerpt.newer);
  const tooShort = excerpts.filter((excerpt) => excerpt.too_short && !excerpt.newer);
  const missing = excerpts.filter((excerpt) => excerpt.missing);
  return (
    <>
      {newer.length > 0 && (
        <Caution>
          Source is newer than the profile, so its lines may not match: <Files excerpts={newer} />
        </Caution>
      )}
      {tooShort.length > 0 && (
        <Caution>
          Source ends before lines that have cost, so it is not what was profiled:{" "}
          <Files excerpts={tooShort} />
        </Caution>
      )}
      {missing.length > 0 && (
        <Caution>
          No source for <Files excerpts={missing} />. To say where it is:{" "}
          <code>quern view --source-dir DIR {title}</code>
        </Caution>
      )}
    </>
  );
}

/** Advice is written for terminals, with its commands between backticks. */
function withCommands(text: string): ComponentChild[] {
  return text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function NoLines(): JSX.Element {
  const { object } = useSubject();
  const { objects, lacks_lines, has_whole_stacks } = useProfile();
  const advice = objects.find(({ path }) => path === object)?.debug_advice;
  if (useIsCycle())
    return (
      <Caution>
        A cycle has no code of its own. It stands for these functions, which call one another.
      </Caution>
    );
  if (object === STATES_OBJECT)
    return (
      <Caution>
        This is a state of a thread, and has no code. Its callers show where the thread was.
      </Caution>
    );
  if (lacks_lines && !advice)
    return <Caution>This profile holds no source lines, only the names of functions.</Caution>;
  // A trace's span or a script's function was never compiled.
  if (has_whole_stacks && !object)
    return <Caution>The profile holds no source lines for this function.</Caution>;
  return (
    <Caution>
      No source lines: {object ? <strong>{baseName(object)}</strong> : "the profile"} has no debug
      data for this function.{" "}
      {advice ? withCommands(`To get them, ${advice}.`) : "Compile with -g, and record again."}
    </Caution>
  );
}

export function NoAddresses(): JSX.Element {
  const { creator, has_whole_stacks } = useProfile();
  if (useIsCycle())
    return <Empty why="A cycle has no code of its own.">Select one of its functions.</Empty>;
  if (has_whole_stacks || creator?.startsWith("quern"))
    return <Empty why="The profile has no instructions for this function." />;
  return (
    <Empty why="This profile does not record instructions." command="quern count -- PROGRAM">
      Callgrind does so only with <code>--dump-instr=yes --collect-jumps=yes</code>. Record again
      with those, or with:
    </Empty>
  );
}
