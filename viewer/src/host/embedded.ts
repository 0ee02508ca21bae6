// The one-file report's host: hands what the page carries to a worker, and asks that.
import script from "worker:./worker";
import type { Ask } from "./host";
import type { Opening, Piece, Question } from "./messages";

const textsOf = (elements: Element[]): string[] => elements.map(({ textContent }) => textContent);

// The profile comes after this script, so the worker inflates it while the page is still parsed.
function passOnProfile(worker: Worker): void {
  let sent = 0;
  const send = (): void => {
    // An element is whole once something follows it.
    const whole = [...document.querySelectorAll("[data-profile]")].filter((at) => at.nextSibling);
    for (const piece of textsOf(whole.slice(sent))) worker.postMessage(piece satisfies Piece);
    sent = whole.length;
  };
  new MutationObserver(send).observe(document.body, { childList: true });
  addEventListener("DOMContentLoaded", () => {
    send();
    worker.postMessage("" satisfies Piece);
  });
}

export function startEmbedded(): Ask {
  const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  const analysis = textsOf([...document.querySelectorAll("[data-analysis]")]);
  worker.postMessage({ analysis } satisfies Opening);
  passOnProfile(worker);
  const waiting: ((json: string) => void)[] = [];
  worker.onmessage = ({ data }: MessageEvent<string>) => waiting.shift()?.(data);
  return async (route, parameters) => {
    worker.postMessage([route, ...[...parameters].flat()] satisfies Question);
    return JSON.parse(await new Promise<string>((resolve) => waiting.push(resolve)));
  };
}
