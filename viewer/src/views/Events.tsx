// The selection's cost in every event, and the formulas that derive new ones.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Changes, go, useAddress } from "../address";
import type { Figure, ProfileEvent } from "../api";
import { useProfile, useShownEvents, useSubject } from "../context";
import { barStyle } from "../parts/cells";
import { type Heading, Table } from "../parts/Table";
import { messageOf, request } from "../query";
import { absoluteText, exactText, shareText } from "../text";

const HEADINGS: Heading[] = [
  ["Event", "Click a name to rank and size everything by that event."],
  ["Inclusive", "The selection's own cost and that of all it calls.", "number"],
  ["%", "Its inclusive cost as a share of the total.", "number"],
  ["Self", "The cost of the selection's own code.", "number"],
  ["%", "Its self cost as a share of the total.", "number"],
  ["Total", "The whole profile, or the chosen threads.", "number"],
  ["Meaning", "What the event counts, or its formula.", "wide"],
];

/** Makes a change unless the profile refuses it, as it does a faulty formula. */
function useCheckedChange(): [string, (changes: Changes) => Promise<boolean>] {
  const address = useAddress();
  const [error, setError] = useState("");
  async function change(changes: Changes): Promise<boolean> {
    try {
      await request("subject", address, changes);
    } catch (failure) {
      setError(messageOf(failure));
      return false;
    }
    setError("");
    go(changes);
    return true;
  }
  return [error, change];
}

function FigureCells({ figure = {} }: { figure: Figure | undefined }): JSX.Element {
  return (
    <>
      <td class="number" title={figure.text && exactText(figure)}>
        {absoluteText(figure)}
      </td>
      <td class="number figure" style={barStyle(figure)}>
        {shareText(figure)}
      </td>
    </>
  );
}

export function Events(): JSX.Element {
  const address = useAddress();
  const { events } = useProfile();
  const subject = useSubject();
  const [first] = useShownEvents();
  const [error, change] = useCheckedChange();
  const formulas = address.getAll("formula");

  async function define(event: JSX.TargetedSubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = event.currentTarget;
    // Text that is pasted from a page may have no-break spaces.
    const formula = `${new FormData(form).get("formula")}`.replace(/\s/g, " ");
    if (await change({ formula: [...formulas, formula] })) form.reset();
  }

  function remove({ name }: ProfileEvent): void {
    const unlessRemoved = (parameter: string): string[] =>
      address.getAll(parameter).filter((value) => value !== name);
    void change({
      formula: formulas.filter((formula) => formula.split("=")[0]?.trim() !== name),
      event: unlessRemoved("event"),
      second: unlessRemoved("second"),
    });
  }

  return (
    <>
      <Table name="events" headings={HEADINGS}>
        {events.map((event, index) => (
          <tr key={event.name} aria-current={event.name === first?.name}>
            <td>
              <button
                type="button"
                class="link"
                title={event.ratio && "A ratio does not add up, so it is shown as the second event"}
                onClick={() => go({ [event.ratio ? "second" : "event"]: event.name })}
              >
                {event.name}
              </button>
            </td>
            <FigureCells figure={subject.events[index]?.inclusive} />
            <FigureCells figure={subject.events[index]?.self} />
            <td class="number" title={event.total.text && exactText(event.total)}>
              {absoluteText(event.total)}
            </td>
            <td class="text quiet">
              {[event.description, event.formula && `= ${event.formula}`].join(" ")}{" "}
              {event.defined_here && (
                <button
                  type="button"
                  class="link"
                  aria-label={`Remove ${event.name}`}
                  onClick={() => remove(event)}
                >
                  remove
                </button>
              )}
            </td>
          </tr>
        ))}
      </Table>
      {error && (
        <p class="caution" role="alert">
          {error}
        </p>
      )}
      <form class="bar" onSubmit={define}>
        <input
          class="grow"
          name="formula"
          aria-label="New event"
          required
          autocomplete="off"
          spellcheck={false}
          placeholder="Derive an event: Cycles = Ir + 10 * D1mr, or Rate = 100 * D1mr / Dr"
        />
        <button type="submit">Add</button>
      </form>
    </>
  );
}
