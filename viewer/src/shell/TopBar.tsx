// What was profiled, and the choices that apply to every view.
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { go, select, useAddress, useChoice, useFlag } from "../address";
import type { ProfileEvent } from "../api";
import { trendOf } from "../change";
import { useIsCycle, useProfile, useShownEvents } from "../context";
import { Check, type Option, Segments, Select } from "../parts/controls";
import { useRemembered } from "../remembered";
import { absoluteText, fullText, NUMBER_MODES } from "../text";
import { About } from "./About";
import { Hiding } from "./Hiding";
import { Popup } from "./Popup";
import { ShortcutList } from "./shortcuts";

function eventOption({ name, description, formula }: ProfileEvent): Option<string> {
  return { value: name, label: name, hint: description ?? formula };
}

const TIMES: Option<string>[] = [
  { value: "cpu_ns", label: "CPU", hint: "Time on a processor" },
  { value: "off_cpu_ns", label: "Off-CPU", hint: "Time spent waiting, by cause" },
  { value: "wall_ns", label: "Wall", hint: "Both together, added over threads" },
];

function EventChoice(): JSX.Element {
  const { events, has_waits } = useProfile();
  const [first] = useShownEvents();
  const total = first?.total ?? {};
  const second = useAddress().get("second") ?? "";
  return (
    <>
      <span title={`The total of ${first?.description ?? first?.name}`} class="total">
        <strong class={trendOf(total)}>{(total.base ? fullText : absoluteText)(total)}</strong>{" "}
        {events.length === 1 && ((!total.text && first?.unit) || first?.name)}
      </span>
      {has_waits && (
        <Segments
          label="Time"
          options={TIMES}
          value={first?.name ?? ""}
          onChange={(event) => go({ event })}
        />
      )}
      {events.length > 1 && (
        <>
          <Select
            label="Event"
            hint="The event that ranks and sizes everything"
            options={events.filter(({ ratio }) => !ratio).map(eventOption)}
            value={first?.name ?? ""}
            onChange={(event) => go({ event })}
          />
          <Select
            label="Second event"
            hint="An event to show beside the first"
            options={[{ value: "", label: "No second" }, ...events.map(eventOption)]}
            value={second}
            onChange={(name) => go({ second: name })}
          />
        </>
      )}
    </>
  );
}

function CyclesChoice(): JSX.Element {
  const isCycle = useIsCycle();
  // A path of the flame graph passes through cycles only while they are gathered.
  function onChange(gathers: boolean): void {
    const changes = { cycles: gathers ? "1" : "", zoom: "", at_zoom: "" };
    if (isCycle) select("", changes);
    else go(changes);
  }
  return (
    <Check
      hint="Gather functions that call each other into cycles. This file cannot give their inclusive costs exactly, but it can give a cycle's."
      checked={useAddress().has("cycles")}
      onChange={onChange}
    >
      Cycles
    </Check>
  );
}

function ThemeButton(): JSX.Element {
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const [theme, setTheme] = useRemembered("theme", "system");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const other = (theme === "system" ? systemTheme : theme) === "dark" ? "light" : "dark";
  return (
    <button
      type="button"
      title={`Switch to the ${other} theme`}
      aria-label={`Switch to the ${other} theme`}
      onClick={() => setTheme(other === systemTheme ? "system" : other)}
    >
      ◐
    </button>
  );
}

export function TopBar(): JSX.Element {
  const profile = useProfile();
  const [numbers, setNumbers] = useChoice("numbers", NUMBER_MODES);
  const [hasFullNames, setFullNames] = useFlag("full_names");
  return (
    <header class="bar top">
      <span class="brand">quern</span>
      <span class="segments">
        <button type="button" title="Back (Alt+←)" aria-label="Back" onClick={() => history.back()}>
          ←
        </button>
        <button
          type="button"
          title="Forward (Alt+→)"
          aria-label="Forward"
          onClick={() => history.forward()}
        >
          →
        </button>
      </span>
      <About />
      <EventChoice />
      <Segments
        label="Figures"
        value={numbers}
        onChange={setNumbers}
        options={[
          { value: "absolute", label: "Absolute", hint: "Show costs as they were counted" },
          { value: "total", label: "% of total", hint: "Show costs as shares of the total" },
          {
            value: "selection",
            label: "% of selection",
            hint: "Show costs as shares of the selection's inclusive cost",
          },
        ]}
      />
      <Check
        hint="Show parameters and whole template arguments"
        checked={hasFullNames}
        onChange={setFullNames}
      >
        Full names
      </Check>
      {profile.has_cycles && <CyclesChoice />}
      <Popup label="Hide…" hint="Count a library's cost in its callers">
        <Hiding />
      </Popup>
      <ThemeButton />
      <Popup id="help" label="?" hint="Keyboard shortcuts">
        <ShortcutList />
      </Popup>
    </header>
  );
}
