// What a view shows in place of nothing: why, and what to do about it.
import type { ComponentChildren, JSX } from "preact";

interface Props {
  why: string;
  /** A command that would fill the view. */
  command?: string;
  children?: ComponentChildren;
}

export function Empty({ why, command, children }: Props): JSX.Element {
  return (
    <div class="empty" role="status">
      <strong>{why}</strong>
      {children && <p>{children}</p>}
      {command && <code>{command}</code>}
    </div>
  );
}

export function Failure({ error }: { error: string }): JSX.Element {
  return <Empty why="This could not be shown.">{error}</Empty>;
}

/** For the views that need a call graph, when the profile has none. */
export function NoCalls(): JSX.Element {
  return (
    <Empty why="This profile records no calls." command="quern count -- PROGRAM">
      Cachegrind, for one, counts only what each line costs. To see who calls whom, record with:
    </Empty>
  );
}
