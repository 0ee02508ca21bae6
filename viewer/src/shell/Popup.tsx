// A button that opens a panel under the top bar. The browser closes it on Escape or a click outside.
import type { ComponentChildren, JSX } from "preact";
import { useId, useState } from "preact/hooks";

interface Props {
  id?: string;
  label: ComponentChildren;
  hint: string;
  class?: string;
  children: ComponentChildren;
}

export function Popup(props: Props): JSX.Element {
  const generatedId = useId();
  const id = props.id ?? generatedId;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={props.class} title={props.hint} popovertarget={id}>
        {props.label}
      </button>
      <div
        id={id}
        class="popup"
        popover="auto"
        onBeforeToggle={(event) => setOpen(event.newState === "open")}
      >
        {isOpen && props.children}
      </div>
    </>
  );
}
