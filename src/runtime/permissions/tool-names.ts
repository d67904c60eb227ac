/** The tools that go by the rules of another. */
const FAMILIES = new Map([
  ...["View", "Grep", "Glob", "LS", "ReadNotebook", "NotebookRead"].map((name) => [name, "Read"] as const),
  ...["Write", "EditLines", "MultiEdit", "NotebookEdit"].map((name) => [name, "Edit"] as const),
  ["Task", "Agent"] as const,
]);

/** The tool whose rules judge each kind of effect. */
export const FAMILY_OF_EFFECT = {
  read: "Read",
  write: "Edit",
  shell: "Bash",
  fetch: "WebFetch",
  agent: "Agent",
} as const;

/** Claude Code allows these only by their own names: a bare `Edit` allows no Write, and no redirect. */
const ON_THEIR_OWN = new Set(["Write", "NotebookEdit", "Grep", "Glob", "LS", "Bash"]);

/** The names by which a bare allow rule passes a tool of this family. */
export const namesForAllow = (names: readonly string[], family: string): readonly string[] =>
  ON_THEIR_OWN.has(names[0] ?? "") ? names : [...names, family];

export const familyOf = (toolName: string): string => FAMILIES.get(toolName) ?? toolName;

/** The names by which a deny or ask rule reaches a tool. */
export const withFamilies = (names: readonly string[]): string[] => [...names, ...names.map(familyOf)];
