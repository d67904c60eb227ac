/** Nothing if it throws. For a look at a file or a process that may be gone, or closed to us. */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
