// Runs the C analysis, as WebAssembly, on the profile that the page carries.
import type { Opening, Piece, Question } from "./messages";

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

interface Inflater {
  add(piece: Piece): void;
  chunks: Promise<Uint8Array<ArrayBuffer>[]>;
}

function startInflater(): Inflater {
  const { readable, writable } = new DecompressionStream("gzip");
  const writer = writable.getWriter();
  async function write(piece: Piece): Promise<void> {
    await (piece ? writer.write(fromBase64(piece)) : writer.close());
  }
  async function read(): Inflater["chunks"] {
    const reader = readable.getReader();
    const chunks = [];
    for (let next = await reader.read(); !next.done; next = await reader.read())
      chunks.push(next.value);
    return chunks;
  }
  return { add: (piece) => write(piece).catch((cause) => writer.abort(cause)), chunks: read() };
}

async function instantiate(pieces: Piece[]): Promise<Analysis> {
  const inflater = startInflater();
  for (const piece of [...pieces, ""]) inflater.add(piece);
  const bytes = await new Blob(await inflater.chunks).arrayBuffer();
  // The C library asks for files only to print a last message.
  const system = new Proxy({}, { get: () => () => WASI_NOT_SUPPORTED });
  const { instance } = await WebAssembly.instantiate(bytes, {
    wasi_snapshot_preview1: system,
  });
  const analysis = instance.exports as Analysis;
  analysis._initialize();
  return analysis;
}

/** Returns the address and size of the joined chunks. */
function copyIn(analysis: Analysis, chunks: Uint8Array[]): [number, number] {
  const size = chunks.reduce((sum, { length }) => sum + length, 0);
  const address = analysis.malloc(size) >>> 0;
  if (!address) throw new Error("out of memory");
  const memory = new Uint8Array(analysis.memory.buffer);
  let end = address;
  for (const chunk of chunks.splice(0)) {
    memory.set(chunk, end);
    end += chunk.length;
  }
  return [address, size];
}

async function open(opening: Opening, profile: Inflater): Promise<(question: Question) => string> {
  const [analysis, pack] = await Promise.all([instantiate(opening.analysis), profile.chunks]);
  return answerer(analysis, analysis.report_open(...copyIn(analysis, pack)));
}

function answerer(analysis: Analysis, session: number): (question: Question) => string {
  return (question) => {
    // A text ends at a NUL, as it does for the server.
    const bytes = new TextEncoder().encode(
      question.map((text) => `${text.split("\0")[0]}\0`).join(""),
    );
    const [request, size] = copyIn(analysis, [bytes]);
    const answer = analysis.report_answer(session, request, size) >>> 0;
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
  const profile = startInflater();
  const opened = open(opening, profile).catch((cause: unknown) =>
    failing("This file is cut short or damaged, or too large for this browser.", cause),
  );
  let broken: (() => string) | undefined;
  self.onmessage = async ({ data }: MessageEvent<Piece | Question>) => {
    if (typeof data === "string") return profile.add(data);
    const answer = await opened;
    try {
      postMessage((broken ?? answer)(data));
    } catch (cause) {
      // After a trap its memory may hold anything, and no figure is better than a wrong one.
      broken = failing("The analysis stopped, perhaps for lack of memory. Reload the page.", cause);
      postMessage(broken());
    }
  };
};
