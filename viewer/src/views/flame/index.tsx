import type { JSX } from "preact";
export const FlameGraph = (): JSX.Element | null => null;
