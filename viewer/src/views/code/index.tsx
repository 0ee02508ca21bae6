import type { JSX } from "preact";
export const Source = (): JSX.Element | null => null;
export const MachineCode = (): JSX.Element | null => null;
export const SideBySide = (): JSX.Element | null => null;
