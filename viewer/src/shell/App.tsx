// Loads the profile and the selection, and lays out the panes.
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { amend, useAddress } from "../address";
import type { Profile, Subject } from "../api";
import { ProfileContext, SubjectContext } from "../context";
import { Empty } from "../parts/Empty";
import { Split } from "../parts/Split";
import { useQuery } from "../query";
import { FlatProfile } from "../views/FlatProfile";
import { Filters } from "./Filters";
import { SubjectHeading } from "./SubjectHeading";
import { useShortcuts } from "./shortcuts";
import { TopBar } from "./TopBar";
import { DETAILS, VIEWS, ViewTabs } from "./ViewTabs";
import "./shell.css";

function Panes(): JSX.Element {
  useShortcuts();
  return (
    <>
      <TopBar />
      <Filters />
      <Split name="list" direction="row" percent={40}>
        <FlatProfile />
        <main class="pane">
          <SubjectHeading />
          <Split name="details" direction="column" percent={70}>
            <ViewTabs parameter="view" label="Views" views={VIEWS} />
            <ViewTabs parameter="detail" label="Details" views={DETAILS} />
          </Split>
        </main>
      </Split>
    </>
  );
}

export function App(): JSX.Element {
  const address = useAddress();
  const profile = useQuery<Profile>("profile", { select: "", relative: "" });
  const subject = useQuery<Subject>("subject", { relative: "" });

  // The first selection is made for us. Once in the address, it stays when the event changes.
  useLayoutEffect(() => {
    if (subject.isCurrent && subject.answer && !address.has("select"))
      amend({ select: subject.answer.key });
  });
  useLayoutEffect(() => {
    if (profile.answer && subject.answer)
      document.title = `${subject.answer.name} · ${profile.answer.title} · quern`;
  }, [profile.answer, subject.answer]);

  const error = profile.error ?? subject.error;
  if (error)
    return (
      <Empty why="The profile could not be shown.">
        {error} {location.hash && <a href="#start">Start afresh</a>}
      </Empty>
    );
  if (!profile.answer || !subject.answer || !address.has("select"))
    return <p class="empty">Loading…</p>;
  return (
    <ProfileContext.Provider value={profile.answer}>
      <SubjectContext.Provider value={subject.answer}>
        <Panes />
      </SubjectContext.Provider>
    </ProfileContext.Provider>
  );
}
