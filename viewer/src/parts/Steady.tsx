// Spares the work of drawing again what has not changed.
import { Component, type ComponentChildren } from "preact";

interface Props {
  /** All that `draw` depends on, other than contexts. */
  on: readonly unknown[];
  draw: () => ComponentChildren;
}

export class Steady extends Component<Props> {
  override shouldComponentUpdate({ on }: Props): boolean {
    return on.some((value, index) => value !== this.props.on[index]);
  }

  override render(): ComponentChildren {
    return this.props.draw();
  }
}
