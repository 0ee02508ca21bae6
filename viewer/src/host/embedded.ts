// The one-file report's host: hands what the page carries to a worker, and asks that.
import script from "worker:./worker";
import type { Ask } from "./host";
import type { Carried, Opening, Question } from "./messages";

function take(name: string): Carried {
  const elements = [...document.querySelectorAll(`script[data-${name}]`)];
  return {
    size: Number(elements[0]?.getAttribute(`data-${name}`)),
    pieces: elements.map((element) => element.textContent ?? ""),
  };
}

export function startEmbedded(): Ask {
  const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  worker.postMessage({ analysis: take("analysis"), profile: take("profile") } satisfies Opening);
  const waiting: ((json: string) => void)[] = [];
  worker.onmessage = ({ data }: MessageEvent<string>) => waiting.shift()?.(data);
  return async (route, parameters) => {
    worker.postMessage([route, ...[...parameters].flat()] satisfies Question);
    return JSON.parse(await new Promise<string>((resolve) => waiting.push(resolve)));
  };
}
