// Source, machine code, and the two side by side.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useAddress } from "../../address";
import { Failure } from "../../parts/Empty";
import { Split } from "../../parts/Split";
import { NoLines } from "./Advice";
import type { Path, SourceAnswer } from "./answers";
import { CodePane } from "./CodePane";
import { type LoadedSource, pathOf, SourcePane, useSource } from "./SourcePane";

function hasLines({ rows }: SourceAnswer): boolean {
  return rows.some((row) => row.kind === "inlined" || (row.kind === "line" && row.line));
}

/** Without lines, the machine code is the best there is, and failing that the calls. */
function SourceOrBest({ source }: { source: LoadedSource }): JSX.Element | null {
  const { answer, error } = source;
  if (error) return <Failure error={error} />;
  if (!answer) return null;
  const isCode = !hasLines(answer) && answer.has_addresses;
  return (
    <>
      {!hasLines(answer) && <NoLines />}
      {isCode ? <CodePane /> : <SourcePane source={source} answer={answer} />}
    </>
  );
}

export const Source = (): JSX.Element => <SourceOrBest source={useSource()} />;

export const MachineCode = (): JSX.Element => <CodePane />;

/** Where the user scrolled one pane to, for the other to follow. It ends when the address changes. */
interface Scrolled {
  address: URLSearchParams;
  source?: Path;
  code?: Path;
}

export function SideBySide(): JSX.Element {
  const address = useAddress();
  const source = useSource();
  const [scrolled, setScrolled] = useState<Scrolled>({ address });
  const latest = scrolled.address === address ? scrolled : undefined;
  const { answer } = source;
  if (!answer || !hasLines(answer)) return <SourceOrBest source={source} />;
  const atCursor = answer.rows[source.cursor];
  return (
    <Split name="source and machine code" direction="row" percent={50}>
      <SourcePane
        source={source}
        answer={answer}
        followed={latest?.code}
        onScroll={(path) => path === latest?.source || setScrolled({ address, source: path })}
      />
      <CodePane
        beside={atCursor ? pathOf(atCursor) : ""}
        followed={latest?.source}
        onScroll={(path) => path === latest?.code || setScrolled({ address, code: path })}
      />
    </Split>
  );
}
