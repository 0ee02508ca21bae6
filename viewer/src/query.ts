// Keeps a component supplied with the answer to a request.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Changes, useAddress, withChanges } from "./address";
import { ask } from "./host/host";

/** The parts of the address that every route takes. */
const SHARED = [
  "from",
  "until",
  "thread",
  "hide",
  "hide_system",
  "cycles",
  "formula",
  "event",
  "second",
  "select",
];

interface Result<Answer> {
  /** The latest that arrived. It stays until the next does, so that nothing flickers. */
  answer?: Answer;
  error?: string;
  /** Whether the answer or error is to the present request. */
  isCurrent: boolean;
}

const QUIET_MS = 150;
const PATIENCE_MS = 50;

let pending = 0;

/** While any work is under way the page says so, to its style and to whoever drives it. */
export async function whileBusy<Value>(work: Promise<Value>): Promise<Value> {
  if (!pending++) document.body.setAttribute("aria-busy", "true");
  try {
    return await work;
  } finally {
    // Not before the result is drawn, which may well start more work.
    setTimeout(() => --pending || document.body.setAttribute("aria-busy", "false"));
  }
}

function parametersFor(address: URLSearchParams, own: Changes): URLSearchParams {
  const shared = new URLSearchParams([...address].filter(([name]) => SHARED.includes(name)));
  const relative = address.get("numbers") === "selection" ? "1" : "";
  return withChanges(shared, { relative, ...own });
}

/** Asks once, about what the address now shows. Throws the cause of a refusal. */
export async function request<Answer>(
  route: string,
  address: URLSearchParams,
  own: Changes = {},
): Promise<Answer> {
  const answer = (await whileBusy(ask(route, parametersFor(address, own)))) as { error?: string };
  if (answer.error) throw new Error(answer.error);
  return answer as Answer;
}

/** Has the answer worked out ahead of the click that may want it, once nothing else is going on. */
export async function prepare(
  route: string,
  address: URLSearchParams,
  own: Changes,
): Promise<void> {
  do await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
  while (pending);
  await ask(route, parametersFor(address, own));
}

const arrived: (() => void)[] = [];
let awaited = 0;
let patience: ReturnType<typeof setTimeout> | undefined;

function showArrived(): void {
  clearTimeout(patience);
  for (const show of arrived.splice(0)) show();
}

/** The answers to one click are drawn at once, for one layout, unless some are slow to come. */
async function withOthers<Value>(answer: Promise<Value>): Promise<Value> {
  awaited++;
  await Promise.allSettled([answer]);
  await new Promise<void>((show) => {
    if (arrived.push(show) === 1) patience = setTimeout(showArrived, PATIENCE_MS);
    if (--awaited === 0) showArrived();
  });
  return answer;
}

export function messageOf(failure: unknown): string {
  return failure instanceof Error ? failure.message : String(failure);
}

/** `own` adds to the shared parameters, or overrides them. Nothing is asked until `isReady`. */
export function useQuery<Answer>(route: string, own: Changes = {}, isReady = true): Result<Answer> {
  const address = useAddress();
  const id = `${route}?${parametersFor(address, own)}`;
  const [result, setResult] = useState<{ id: string; answer?: Answer; error?: string }>({ id: "" });
  const isAsking = useRef(false);
  // One request at a time, so that fast typing or scrolling skips to the latest.
  useLayoutEffect(() => {
    if (!isReady || isAsking.current || result.id === id) return;
    isAsking.current = true;
    void whileBusy(withOthers(request<Answer>(route, address, own)))
      .then(
        (answer) => ({ id, answer }),
        (failure: unknown) => ({ id, error: messageOf(failure) }),
      )
      .then((next) => {
        isAsking.current = false;
        setResult(next);
      });
  });
  return { answer: result.answer, error: result.error, isCurrent: result.id === id };
}
