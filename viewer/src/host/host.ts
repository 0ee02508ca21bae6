// Whoever answers: the analysis that the page carries, or else the server that sent the page.
import { startEmbedded } from "./embedded";

/** Resolves to the route's JSON, which is `{ error }` for a bad request. */
export type Ask = (route: string, parameters: URLSearchParams) => Promise<unknown>;

const askServer: Ask = async (route, parameters) => {
  const response = await fetch(`api/${route}?${parameters}`).catch(() => undefined);
  if (response?.headers.get("Content-Type") !== "application/json")
    throw new Error("quern view no longer answers here. Run it again, and open its new address.");
  return response.json();
};

export const ask: Ask = document.querySelector("[data-analysis]") ? startEmbedded() : askServer;
