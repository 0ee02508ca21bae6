// What is shown when the profile refuses the address, with the ways out.
import type { JSX } from "preact";
import { type Changes, useAddress, withChanges } from "../address";
import { Empty } from "../parts/Empty";

const REMEDIES: [string, Changes][] = [
  ["Show the usual event", { event: "", second: "" }],
  ["Drop the formulas", { formula: "" }],
  ["Drop the selection", { select: "", zoom: "" }],
];

export function Misfit({ error }: { error: string }): JSX.Element {
  const address = useAddress();
  const remedies = REMEDIES.filter(
    ([, changes]) => `${withChanges(address, changes)}` !== `${address}`,
  );
  return (
    <Empty why="The profile could not be shown.">
      {error}
      <span class="remedies">
        {remedies.map(([label, changes]) => (
          <a key={label} href={`#${withChanges(address, changes)}`}>
            {label}
          </a>
        ))}
        {location.hash && <a href="#start">Start afresh</a>}
      </span>
    </Empty>
  );
}
