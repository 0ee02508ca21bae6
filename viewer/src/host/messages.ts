// What passes between the page and the worker that runs the analysis.

/** Bytes as the page carries them: gzip, in pieces of base64. */
export interface Carried {
  size: number;
  pieces: string[];
}

/** The first message. */
export interface Opening {
  analysis: Carried;
  profile: Carried;
}

/** Each later one: the route, then names and values in turn. Replies are JSON, and in order. */
export type Question = string[];
