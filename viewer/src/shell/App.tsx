// Loads the profile and the selection, and lays out the panes.
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { amend, useAddress } from "../address";
import type { Profile, Subject } from "../api";
import { ProfileContext, SubjectContext, useProfile } from "../context";
import { MannerContext, useChosenManner } from "../manner";
import { Split } from "../parts/Split";
import { useQuery } from "../query";
import { FlatProfile } from "../views/FlatProfile";
import { Timeline } from "../views/timeline";
import { Filters } from "./Filters";
import { Findings } from "./Findings";
import { Misfit } from "./Misfit";
import { SubjectHeading } from "./SubjectHeading";
import { useShortcuts } from "./shortcuts";
import { TopBar } from "./TopBar";
import { detailsOf, ViewTabs, viewsOf } from "./ViewTabs";
import "./shell.css";

/** Without lines there is no source to begin with. */
function Views(): JSX.Element {
  const profile = useProfile();
  const usual = profile.lacks_lines && "flame";
  return <ViewTabs parameter="view" label="Views" views={viewsOf(profile)} usual={usual} />;
}

/** A chart needs more height than a list of callers. */
function Panes(): JSX.Element {
  const profile = useProfile();
  const room =
    profile.has_heap || profile.has_frames
      ? { variant: "-heap", percent: 54 }
      : { percent: profile.has_locks ? 64 : 70 };
  return (
    <Split name="details" direction="column" {...room}>
      <Views />
      <ViewTabs parameter="detail" label="Details" views={detailsOf(profile)} />
    </Split>
  );
}

// The same elements every time, so that only the parts that a change concerns are drawn again.
const LIST = <FlatProfile />;
const MAIN = (
  <main class="pane">
    <SubjectHeading />
    <Panes />
  </main>
);

/** Two listings need most of a laptop's screen, and two events' whole counts need half of it. */
function listRoom(address: URLSearchParams): { variant?: string; percent: number } {
  if (address.get("view") === "both") return { variant: "-narrow", percent: 23 };
  const isWide = address.has("second") && address.get("numbers") === "absolute";
  return isWide ? { variant: "-wide", percent: 48 } : { percent: 38 };
}

export function App(): JSX.Element {
  const address = useAddress();
  const profile = useQuery<Profile>("profile", { select: "f0", relative: "" });
  const subject = useQuery<Subject>("subject", { relative: "" });
  useShortcuts(profile.answer);
  const manner = useChosenManner(profile.answer);

  // The first selection is made for us. Once in the address, it stays when the event changes.
  // Where the time went is the first question of a profile with waits, so that opens on its paths.
  // A comparison opens on absolute figures, since a share can rise while its cost falls.
  useLayoutEffect(() => {
    if (!subject.isCurrent || !subject.answer || !profile.answer || address.has("select")) return;
    const isBare = profile.answer.has_waits && !address.has("view");
    const isChange = profile.answer.base && !address.has("numbers");
    amend({
      select: subject.answer.key,
      ...(isBare && { view: "flame" }),
      ...(isChange && { numbers: "absolute" }),
    });
  });
  useLayoutEffect(() => {
    if (profile.answer && subject.answer)
      document.title = `${subject.answer.name} · ${profile.answer.title} · quern`;
  }, [profile.answer, subject.answer]);

  const error = profile.error ?? subject.error;
  if (error) return <Misfit error={error} />;
  if (!profile.answer || !subject.answer || !address.has("select"))
    return <p class="empty">Loading…</p>;
  return (
    <ProfileContext.Provider value={profile.answer}>
      <SubjectContext.Provider value={subject.answer}>
        <MannerContext.Provider value={manner}>
          <TopBar />
          <Timeline />
          <Filters />
          <Findings />
          <Split name="list" direction="row" {...listRoom(address)}>
            {LIST}
            {MAIN}
          </Split>
        </MannerContext.Provider>
      </SubjectContext.Provider>
    </ProfileContext.Provider>
  );
}
