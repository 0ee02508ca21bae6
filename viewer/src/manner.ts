// How figures and names are written and coloured. Every cell needs this, so it is a context: a cell
// is then drawn again when the manner changes, and not with every change of the address.
import { createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { useChoice, useFlag } from "./address";
import type { Figure, Name, Profile } from "./api";
import { type Coloured, objectColours } from "./colours";
import { absoluteText, errorText, NUMBER_MODES, relativeText } from "./text";

interface Manner {
  figureText: (figure: Figure) => string;
  /** Absent unless the profile is sampled. */
  errorText?: (figure: Figure) => string;
  nameText: (name: Name) => string;
  colour: (name: Coloured) => string;
  eventCount: number;
}

export const MannerContext = createContext<Manner | undefined>(undefined);

export const useManner = (): Manner => useContext(MannerContext) as Manner;

/** The one that the address chooses. */
export function useChosenManner(profile: Profile | undefined): Manner {
  const objects = profile?.objects;
  const hasErrors = profile?.base ? undefined : profile?.is_sampled;
  const isAbsolute = useChoice("numbers", NUMBER_MODES)[0] === "absolute";
  const [wantsFull] = useFlag("full_names");
  const [hasSecond] = useFlag("second");
  return useMemo(
    () => ({
      figureText: isAbsolute ? absoluteText : relativeText,
      errorText: hasErrors && (({ error }) => (error ? errorText(error, isAbsolute) : "")),
      nameText: (name) => (wantsFull && name.full_name) || name.name,
      colour: objectColours(objects ?? []),
      eventCount: hasSecond ? 2 : 1,
    }),
    [isAbsolute, wantsFull, hasSecond, objects, hasErrors],
  );
}
