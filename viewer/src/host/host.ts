// Whoever answers: the server that sent the page.

/** Resolves to the route's JSON, which is `{ error }` for a bad request. */
export async function ask(route: string, parameters: URLSearchParams): Promise<unknown> {
  const response = await fetch(`api/${route}?${parameters}`);
  return response.json();
}
