export class Refused extends Error {
  constructor({ status, headers }, details) {
    super(details.detail ?? `The server answered ${status}.`);
    Object.assign(this, { status, details, retryAfter: Number(headers.get("Retry-After")) });
  }
}

/** Throws Refused if the server said no, and a TypeError if it could not be reached. */
export async function request(method, url, body, options = {}) {
  const response = await fetch(url, {
    ...options,
    method,
    headers: { "Content-Type": "application/json", ...options.headers },
    // Half of a pasted emoji would otherwise make the whole text invalid.
    body: JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value),
  });
  if (response.ok) return response;
  throw new Refused(response, await response.json().catch(() => ({})));
}

export const isPassing = (error) => !(error instanceof Refused) || error.status >= 500 || error.retryAfter > 0;

export function explain(error) {
  if (!(error instanceof Refused)) return "The server cannot be reached.";
  return error.status === 401 ? "You have been logged out. Reload to log in." : error.message;
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
