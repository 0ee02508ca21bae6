// What the page sends to the worker that runs the analysis. Bytes go as the page carries them:
// gzip, in pieces of base64.

/** The first message. */
export interface Opening {
  analysis: string[];
}

/** The next piece of the profile. An empty one ends it. */
export type Piece = string;

/** The route, then names and values in turn. Replies are JSON, and come in order. */
export type Question = string[];
