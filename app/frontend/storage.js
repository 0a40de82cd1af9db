/** Storage may be blocked or full. It only ever holds a second copy, so that is no failure. */
export function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
