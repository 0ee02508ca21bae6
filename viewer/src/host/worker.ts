// Runs the C analysis, as WebAssembly, on the profile that the page carries.
import type { Carried, Opening, Question } from "./messages";

/** See src/wasm/exports.h. Addresses arrive signed. */
type Analysis = {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): number;
  free(address: number): void;
  report_open(pack: number, size: number): number;
  report_answer(session: number, request: number, size: number): number;
};

const WASI_NOT_SUPPORTED = 52;

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

async function inflate({ size, pieces }: Carried): Promise<Uint8Array<ArrayBuffer>> {
  const gzip = new ReadableStream<BufferSource>({
    pull(controller) {
      const piece = pieces.shift();
      if (piece) controller.enqueue(fromBase64(piece));
      else controller.close();
    },
  });
  const reader = gzip.pipeThrough(new DecompressionStream("gzip")).getReader();
  const bytes = new Uint8Array(size);
  for (let used = 0; ; ) {
    const { value } = await reader.read();
    if (!value) return bytes;
    bytes.set(value, used);
    used += value.length;
  }
}

async function instantiate(carried: Carried): Promise<Analysis> {
  // The C library asks for files only to print a last message.
  const system = new Proxy({}, { get: () => () => WASI_NOT_SUPPORTED });
  const { instance } = await WebAssembly.instantiate(await inflate(carried), {
    wasi_snapshot_preview1: system,
  });
  const analysis = instance.exports as Analysis;
  analysis._initialize();
  return analysis;
}

function copyIn(analysis: Analysis, bytes: Uint8Array): number {
  const address = analysis.malloc(bytes.length) >>> 0;
  if (!address) throw new Error("out of memory");
  new Uint8Array(analysis.memory.buffer, address).set(bytes);
  return address;
}

async function open(opening: Opening): Promise<(question: Question) => string> {
  const [analysis, pack] = await Promise.all([
    instantiate(opening.analysis),
    inflate(opening.profile),
  ]);
  return answerer(analysis, analysis.report_open(copyIn(analysis, pack), pack.length));
}

function answerer(analysis: Analysis, session: number): (question: Question) => string {
  return (question) => {
    // A text ends at a NUL, as it does for the server.
    const bytes = new TextEncoder().encode(
      question.map((text) => `${text.split("\0")[0]}\0`).join(""),
    );
    const request = copyIn(analysis, bytes);
    const answer = analysis.report_answer(session, request, bytes.length) >>> 0;
    const rest = new Uint8Array(analysis.memory.buffer, answer);
    const json = new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
    analysis.free(answer);
    analysis.free(request);
    return json;
  };
}

function failing(what: string, cause: unknown): () => string {
  return () => JSON.stringify({ error: `${what} (${cause})` });
}

self.onmessage = ({ data: opening }: MessageEvent<Opening>) => {
  const opened = open(opening).catch((cause: unknown) =>
    failing("This file is cut short or damaged, or too large for this browser.", cause),
  );
  let broken: (() => string) | undefined;
  self.onmessage = async ({ data: question }: MessageEvent<Question>) => {
    const answer = await opened;
    try {
      postMessage((broken ?? answer)(question));
    } catch (cause) {
      // After a trap its memory may hold anything, and no figure is better than a wrong one.
      broken = failing("The analysis stopped, perhaps for lack of memory. Reload the page.", cause);
      postMessage(broken());
    }
  };
};
