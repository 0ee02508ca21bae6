// Preferences that outlast the page, such as the sizes of panes.
import { useMemo, useState } from "preact/hooks";

// Cookies ignore the port, which changes with every run, but pages from files have only storage.
// Either may be forbidden, and the viewer then just forgets.
const A_YEAR_S = 365 * 24 * 60 * 60;
const isFile = location.protocol === "file:";

function recall(name: string): string | undefined {
  try {
    if (isFile) return localStorage.getItem(name) ?? undefined;
    const pair = document.cookie.split("; ").find((cookie) => cookie.startsWith(`${name}=`));
    return pair?.slice(name.length + 1);
  } catch {
    return undefined;
  }
}

function keep(name: string, value: string): void {
  try {
    if (isFile) localStorage.setItem(name, value);
    // biome-ignore lint/suspicious/noDocumentCookie: cookieStore cannot be read before drawing.
    else document.cookie = `${name}=${value}; path=/; max-age=${A_YEAR_S}; samesite=strict`;
  } catch {}
}

/** For a word or a number. */
export function useRemembered(name: string, usual: string): [string, (value: string) => void] {
  const recalled = useMemo(() => recall(`quern-${name}`) ?? usual, [name, usual]);
  const [changed, setChanged] = useState<Record<string, string>>({});
  return [
    changed[name] ?? recalled,
    (next) => {
      setChanged({ ...changed, [name]: next });
      keep(`quern-${name}`, next);
    },
  ];
}
