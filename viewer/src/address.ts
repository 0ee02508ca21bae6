// The viewer's state is the fragment of its address, so links, reloading, back and forward all work.
import { useLayoutEffect, useState } from "preact/hooks";

/** An empty text or list removes the parameter. */
export type Changes = Record<string, string | readonly string[]>;

const listeners = new Set<() => void>();
let current = new URLSearchParams(location.hash.slice(1));

function publish(next: URLSearchParams): void {
  current = next;
  for (const listener of listeners) listener();
}

addEventListener("popstate", () => publish(new URLSearchParams(location.hash.slice(1))));

export function withChanges(base: URLSearchParams, changes: Changes): URLSearchParams {
  const next = new URLSearchParams(base);
  for (const [name, values] of Object.entries(changes)) {
    next.delete(name);
    for (const value of [values].flat()) if (value) next.append(name, value);
  }
  return next;
}

function change(method: "pushState" | "replaceState", changes: Changes): void {
  const next = withChanges(current, changes);
  next.sort();
  if (`${next}` === `${current}`) return;
  publish(next);
  history[method](null, "", `#${next}`);
}

/** For a step that Back undoes. */
export function go(changes: Changes): void {
  change("pushState", changes);
}

/** For a change within a step, such as a typed letter. */
export function amend(changes: Changes): void {
  change("replaceState", changes);
}

/**
 * Selects a function, and perhaps one of its lines. Parameters whose names begin with "at_"
 * are places within the selection, so they end with it.
 */
export function select(key: string, places: Changes = {}, move = go): void {
  const old = [...current.keys()].filter((name) => name.startsWith("at_"));
  move({ ...Object.fromEntries(old.map((name) => [name, ""])), select: key, ...places });
}

/** A line of source, as a place for `select`. */
export function lineOf({ file, line }: { file?: string; line?: number }): Record<string, string> {
  return file && line ? { at_file: file, at_line: `${line}` } : {};
}

export function useAddress(): URLSearchParams {
  const [, setAddress] = useState(current);
  useLayoutEffect(() => {
    const listener = (): void => setAddress(current);
    listeners.add(listener);
    listener();
    return () => listeners.delete(listener);
  }, []);
  return current;
}

/** A parameter that takes one of a few values, the first by default. */
export function useChoice<Value extends string>(
  name: string,
  values: readonly [Value, ...Value[]],
): [Value, (value: Value) => void] {
  const text = useAddress().get(name);
  return [
    values.find((value) => value === text) ?? values[0],
    (value) => go({ [name]: value === values[0] ? "" : value }),
  ];
}

export function useFlag(name: string): [boolean, (isSet: boolean) => void] {
  return [useAddress().has(name), (isSet) => go({ [name]: isSet ? "1" : "" })];
}
