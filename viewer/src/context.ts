// What every view may take for granted: the profile and the selection have been loaded.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { useAddress } from "./address";
import type { Profile, ProfileEvent, Subject } from "./api";

export const ProfileContext = createContext<Profile | undefined>(undefined);
export const SubjectContext = createContext<Subject | undefined>(undefined);

export const useProfile = (): Profile => useContext(ProfileContext) as Profile;
export const useSubject = (): Subject => useContext(SubjectContext) as Subject;

/** The events whose figures a Cost holds, in its order. */
export function useShownEvents(): ProfileEvent[] {
  const address = useAddress();
  const { events } = useProfile();
  const named = (name: string | null): ProfileEvent[] =>
    events.filter((event) => event.name === name).slice(0, 1);
  return [
    ...(address.has("event") ? named(address.get("event")) : events.filter(({ usual }) => usual)),
    ...named(address.get("second")),
  ];
}

/** A cycle has no code of its own. Its members are what it calls. */
export const useIsCycle = (): boolean => /^<cycle \d+>$/.test(useSubject().name);
