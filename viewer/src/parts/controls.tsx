// The small controls of tool bars.
import type { ComponentChildren, JSX } from "preact";
import "./controls.css";

export interface Option<Value extends string> {
  value: Value;
  label: string;
  hint?: string;
}

interface ChoiceProps<Value extends string> {
  label: string;
  options: readonly Option<Value>[];
  value: Value;
  onChange: (value: Value) => void;
}

/** A few buttons, of which one is down. */
export function Segments<Value extends string>(props: ChoiceProps<Value>): JSX.Element {
  return (
    <fieldset class="segments" aria-label={props.label}>
      {props.options.map(({ value, label, hint }) => (
        <button
          key={value}
          type="button"
          title={hint}
          aria-pressed={value === props.value}
          onClick={() => props.onChange(value)}
        >
          {label}
        </button>
      ))}
    </fieldset>
  );
}

export function Tabs<Value extends string>(props: ChoiceProps<Value>): JSX.Element {
  function step(event: JSX.TargetedKeyboardEvent<HTMLElement>, index: number): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = by && !event.altKey ? props.options[index + by] : undefined;
    if (!by || !next) return;
    props.onChange(next.value);
    event.currentTarget.parentElement?.querySelectorAll("button")[index + by]?.focus();
  }
  return (
    <div class="tabs" role="tablist" aria-label={props.label}>
      {props.options.map(({ value, label, hint }, index) => (
        <button
          key={value}
          type="button"
          role="tab"
          title={hint}
          aria-selected={value === props.value}
          tabIndex={value === props.value ? 0 : -1}
          onClick={() => props.onChange(value)}
          onKeyDown={(event) => step(event, index)}
        >
          {label}
        </button>
      ))}
    </div>
  );
}

export function Select<Value extends string>(
  props: ChoiceProps<Value> & { hint: string; isLabelled?: boolean },
): JSX.Element {
  return (
    <label class="field" title={props.hint}>
      {props.isLabelled && props.label}
      <select
        aria-label={props.label}
        value={props.value}
        onChange={(event) => props.onChange(event.currentTarget.value as Value)}
      >
        {props.options.map(({ value, label, hint }) => (
          <option key={value} value={value} title={hint}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

interface CheckProps {
  hint?: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}

export function Check({ hint, checked, onChange, children }: CheckProps): JSX.Element {
  return (
    <label class="field" title={hint}>
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {children}
    </label>
  );
}
