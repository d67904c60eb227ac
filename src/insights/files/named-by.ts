/** Tells the paths that are the pattern or under it. `*` matches within a name, and `**` across names. */
export function namedBy(pattern: string): (path: string) => boolean {
  if (pattern === "") return () => true;
  const folder = pattern.replace(/\/?$/, "/");
  if (!pattern.includes("*")) return (path) => path === pattern || path.startsWith(folder);
  const source = pattern
    .replace(/[.+?^${}()|[\]\\]/g, "\\$&")
    .replace(/\*{2,}\/?|\*/g, (stars) => (stars === "*" ? "[^/]*" : stars.endsWith("/") ? "(?:.*/)?" : ".*"));
  const expression = new RegExp(`^${source}(?:/|$)`);
  return (path) => expression.test(path);
}
