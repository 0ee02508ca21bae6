import type { JSX } from "preact";
export const CalleeMap = (): JSX.Element | null => null;
export const CallerMap = (): JSX.Element | null => null;
