// What is likely to be wrong, above everything else. A click leads to the line.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { lineOf, select, useFlag } from "../address";
import { useProfile } from "../context";
import { useQuery } from "../query";
import { WITH_WAITS } from "../states";
import "./findings.css";

interface Finding {
  title: string;
  evidence: string;
  remedy: string;
  percent: string;
  share_of: string;
  /** "list.c:12 in insert" */
  place?: string;
  key?: string;
  file: string;
  line: number;
}

interface EntryProps {
  finding: Finding;
  isOpen: boolean;
  onOpen: () => void;
}

function Entry({ finding, isOpen, onOpen }: EntryProps): JSX.Element {
  const { has_waits } = useProfile();
  const show = (): void => {
    onOpen();
    if (finding.key)
      select(finding.key, { ...lineOf(finding), ...(has_waits && WITH_WAITS), view: "" });
  };
  return (
    <li>
      <button type="button" aria-expanded={isOpen} onClick={show}>
        <span class="finding-share" title={`The share of all ${finding.share_of} at stake`}>
          {finding.percent}
        </span>
        <strong>{finding.title}</strong>
        <span class="finding-place clipped">{finding.place}</span>
      </button>
      {isOpen && (
        <p>
          {finding.evidence} <span class="quiet">Remedy:</span> {finding.remedy}
        </p>
      )}
    </li>
  );
}

// Findings follow only the time and the threads, and are slow to work out again.
const UNAFFECTED = {
  select: "f0",
  relative: "",
  event: "",
  second: "",
  formula: "",
  hide: "",
  hide_system: "",
  cycles: "",
};

export function Findings(): JSX.Element | null {
  const findings = useQuery<{ findings: Finding[] }>("findings", UNAFFECTED).answer?.findings;
  const [isFolded, setFolded] = useFlag("fold_findings");
  const [opened, setOpened] = useState(0);
  if (!findings?.length) return null;
  return (
    <section class="findings" aria-label="Findings">
      {isFolded ? (
        <span class="grow clipped quiet">{findings.map(({ title }) => title).join(" · ")}</span>
      ) : (
        <ol class="grow">
          {findings.map((finding, index) => (
            <Entry
              key={index}
              finding={finding}
              isOpen={index === Math.min(opened, findings.length - 1)}
              onOpen={() => setOpened(index)}
            />
          ))}
        </ol>
      )}
      <button type="button" onClick={() => setFolded(!isFolded)}>
        {isFolded ? "Show findings" : "Fold findings"}
      </button>
    </section>
  );
}
