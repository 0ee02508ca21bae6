// Syntax colours. Tokens become nodes that hold text, so no source is ever read as HTML.
import type { ComponentChild } from "preact";
import type { Grammar, TokenStream } from "prismjs";
import type { Excerpt } from "./answers";
import { grammarFor, tokenize } from "./languages";

/** Colouring is slow, so it is done a few lines at a time, as they come into sight. */
const CHUNK_LINES = 30;

/** In characters. A generated line can keep a grammar's patterns busy for seconds. */
const LONGEST_COLOURED_LINE = 1000;

const COLOURS: [RegExp, string][] = [
  [/comment/, "comment"],
  [/string|char|regex/, "string"],
  [/keyword|directive|attribute|decorator/, "keyword"],
  [/number|boolean|constant/, "literal"],
  [/^(class-name|builtin|register|variable|lifetime-annotation)$/, "type"],
  [/^function|macro-name/, "function"],
];

/** Calls `add` with each piece of text, and the colour of the innermost token that has one. */
function flatten(
  stream: TokenStream,
  add: (text: string, colour?: string) => void,
  colour?: string,
): void {
  if (typeof stream === "string") add(stream, colour);
  else if (Array.isArray(stream)) for (const part of stream) flatten(part, add, colour);
  else {
    const own = COLOURS.find(([types]) => types.test(stream.type))?.[1];
    flatten(stream.content, add, colour === "comment" ? colour : (own ?? colour));
  }
}

/** The nodes of each line of a text. */
export function colourLines(text: string, grammar: Grammar): ComponentChild[][] {
  const lines: ComponentChild[][] = [[]];
  flatten(tokenize(text, grammar), (piece, colour) => {
    for (const [index, part] of piece.split("\n").entries()) {
      if (index) lines.push([]);
      const line = lines.at(-1) ?? [];
      if (part && colour) line.push(<span class={`syntax-${colour}`}>{part}</span>);
      else if (typeof line.at(-1) === "string") line.push(`${line.pop()}${part}`);
      else if (part) line.push(part);
    }
  });
  return lines;
}

/** Lines at which colouring can begin afresh: none is within a comment or a string. */
function findChunks(lines: string[], grammar: Grammar): number[] {
  const spanning = Object.entries(grammar).filter(([type]) => /comment|string|char/.test(type));
  const starts = [0];
  let line = 0;
  flatten(tokenize(lines.join("\n"), Object.fromEntries(spanning)), (piece, colour) => {
    for (let at = piece.indexOf("\n"); at >= 0; at = piece.indexOf("\n", at + 1))
      if (++line >= (starts.at(-1) ?? 0) + CHUNK_LINES && !colour) starts.push(line);
  });
  return starts;
}

function newColourer(excerpt: Excerpt): (index: number) => ComponentChild {
  const grammar = grammarFor(excerpt.file);
  const lines = excerpt.lines.map((line) => (line.length > LONGEST_COLOURED_LINE ? "" : line));
  const starts = findChunks(lines, grammar);
  const chunks: ComponentChild[][][] = [];
  return (index) => {
    if (!lines[index]) return excerpt.lines[index];
    const chunk = starts.findLastIndex((start) => start <= index);
    const start = starts[chunk] ?? 0;
    chunks[chunk] ??= colourLines(lines.slice(start, starts[chunk + 1]).join("\n"), grammar);
    return chunks[chunk][index - start];
  };
}

const colourers = new WeakMap<Excerpt, (index: number) => ComponentChild>();

export function colouredLine(excerpt: Excerpt, line: number): ComponentChild {
  const colourer = colourers.get(excerpt) ?? newColourer(excerpt);
  colourers.set(excerpt, colourer);
  return colourer(line - excerpt.first);
}
