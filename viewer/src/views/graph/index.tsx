import type { JSX } from "preact";
export const CallGraph = (): JSX.Element | null => null;
