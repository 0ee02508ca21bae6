// A strip above a view, for what is estimated, stale or missing.
import type { ComponentChildren, JSX } from "preact";

export function Caution({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <p class="caution" role="status">
      {children}
    </p>
  );
}
