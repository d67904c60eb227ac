import type { Folders, Part } from "./parts.js";
import type { ShellVariables } from "./variables.js";
import type { Word } from "./words.js";

/** Where the shell could be after a command, by whether that succeeded. */
export interface Outcome {
  passed: Folders;
  failed: Folders;
}

/** What the analysis of one script shares, and where in it we are. */
export interface Scope {
  parts: Part[];
  variables: ShellVariables;
  home: string;
  folders: Folders;
  isCovered: boolean;
  /** The words that each surrounding loop gives its variable. */
  loops?: ReadonlyMap<string, readonly Word[]>;
  /** Analyses a script that a command is given as text. */
  analyse(script: string, scope: Scope): Folders;
}

const MAX_FOLDERS = 8;

export function union(...sets: Folders[]): Folders {
  const [first = []] = sets;
  if (sets.every((folders) => folders === first)) return first;
  const all = [...new Set(first.concat(...sets))];
  return all.length > MAX_FOLDERS ? [...new Set([...all.slice(0, MAX_FOLDERS), undefined])] : all;
}

export const either = (folders: Folders): Outcome => ({ passed: folders, failed: folders });
export const after = ({ passed, failed }: Outcome): Folders => (passed === failed ? passed : union(passed, failed));
export const within = (scope: Scope, folders: Folders): Scope =>
  folders === scope.folders ? scope : { ...scope, folders };
export const anywhere = (folders: Folders): Folders => union(folders, [undefined]);

export function addUnknown(scope: Scope, subject: string, why: string, isCovered = scope.isCovered): void {
  scope.parts.push({ type: "unknown", subject, why, isCovered });
}

/** A step that is no program, and that only a rule for its own text, or for all of Bash, can approve. */
export function addStep(scope: Scope, subject: string, doubt: string): void {
  const { folders, isCovered } = scope;
  const step = { subject, doubt, folders, isCovered, accesses: [], words: [], forms: [], spellings: [subject] };
  scope.parts.push({
    type: "command",
    effect: "runs",
    ...step,
    narrowSpelling: subject.includes("$") ? undefined : subject,
  });
}
