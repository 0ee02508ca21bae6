// The keys that work anywhere, and the list that explains all keys.
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { go, select, useAddress } from "../address";
import type { Page, Profile } from "../api";
import { request } from "../query";
import { NUMBER_MODES } from "../text";
import { detailsOf, VIEWS, viewsOf } from "./ViewTabs";

const EXPLANATIONS: [string, string][] = [
  ["/", "Search the flat profile"],
  [`1 … ${VIEWS.length}`, "Choose a view"],
  ["t", "Next tab of the lower pane"],
  ["u, d", "Go up to the costliest caller, or down to the costliest callee"],
  ["p, P", "Next pane, and the one before"],
  ["%", "Absolute, of the total, or of the selection"],
  ["↑ ↓ ← →", "Move within a table, a picture or the tabs"],
  ["n, N", "Next hot line or instruction, and the one before"],
  ["→ ←, Space", "Unfold and fold inlined code, or a row of the call tree"],
  ["Enter, double click", "Go to that function, or to a jump's target"],
  ["Shift+← →, + -, z", "In the timeline: choose a range, zoom, and zoom to the range"],
  ["Alt+← →", "Back and forward"],
];

async function goToCostliest(route: string, address: URLSearchParams): Promise<void> {
  const { rows } = await request<Page>(route, address, { sort: "inclusive" });
  const next = rows.find(({ key, selected }) => key && !selected);
  if (next?.key) select(next.key);
}

function focusPane(step: 1 | -1): void {
  const panes = [
    ...document.querySelectorAll<HTMLElement>(":is(.pane, .timeline) [tabindex='0']"),
  ].filter((element) => !element.matches("hr, [role=tab]"));
  panes.at((panes.indexOf(document.activeElement as HTMLElement) + step) % panes.length)?.focus();
}

function after(values: readonly string[], value: string | null): string {
  return values[(Math.max(0, values.indexOf(value ?? "")) + 1) % values.length] ?? "";
}

function actions(address: URLSearchParams, profile?: Profile): Record<string, () => unknown> {
  return {
    ...Object.fromEntries(
      viewsOf(profile).map(({ value }, index) => [index + 1, () => go({ view: value })]),
    ),
    "/": () => document.getElementById("search")?.focus(),
    "?": () => document.getElementById("help")?.togglePopover(),
    "%": () => go({ numbers: after(NUMBER_MODES, address.get("numbers")) }),
    t: () =>
      go({
        detail: after(
          detailsOf(profile).map(({ value }) => value),
          address.get("detail"),
        ),
      }),
    u: () => goToCostliest("callers", address),
    d: () => goToCostliest("callees", address),
    p: () => focusPane(1),
    P: () => focusPane(-1),
  };
}

export function useShortcuts(profile?: Profile): void {
  const address = useAddress();
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const isTyping = (event.target as Element).matches("input:not([type=checkbox]), select");
      const action = actions(address, profile)[event.key];
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [address, profile]);
}

export function ShortcutList(): JSX.Element {
  return (
    <dl>
      {EXPLANATIONS.map(([keys, meaning]) => (
        <div key={keys}>
          <dt>
            <kbd>{keys}</kbd>
          </dt>
          <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}
