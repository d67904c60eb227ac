// What calls do to the world, in terms that are the same for every agent.

export interface ShellAction {
  type: "shell";
  command: string;
  /** Where it runs, if the call names a folder. */
  cwd?: string;
  isPowerShell?: true;
  /** Its output has the line ends that it printed. A terminal and PowerShell put in their own. */
  keepsLineEnds?: true;
  /** An earlier call started it, and this one only saw it end. */
  isResumed?: true;
  /** A program spells it out, and may have skipped it or run it in another folder. */
  isUncertain?: true;
  /** Its own, where one call ran several commands. */
  exitCode?: number;
}

/** One thing that a call asks for. Paths are as the call wrote them. */
export type Action =
  | ShellAction
  | { type: "read" | "search" | "write"; path: string }
  | { type: "fetch"; url: string }
  | { type: "agent"; name: string }
  /** It loads a skill, or runs a slash command, for the model to follow. */
  | { type: "skill"; name: string }
  /** It goes to a tool of an MCP server. */
  | { type: "mcp"; server: string }
  /** It waits for the user's answer. */
  | { type: "question" }
  /** The agent's own housekeeping. `todos` without ids replace its list of tasks, and those with ids change it. */
  | { type: "internal"; todos?: Todo[] };

/** One that is `done` may also have been dropped. */
export interface Todo {
  id?: string;
  text?: string;
  status?: "pending" | "in_progress" | "done";
}

export type CheckKind = "build" | "test" | "lint";

/** One run of a build, of tests, or of a linter or type checker. */
export interface CheckRun {
  kind: CheckKind;
  /** Without its wrappers and pipes. Where one of several failed, and the log does not tell which, it has them all. */
  command: string;
  /** Where it ran: absolute, or from the session's folder. */
  cwd?: string;
  /** What a task said that it stands for. */
  runs?: string;
  /** It is `unknown` if it could not start, has not ended, or did not show how it ended. */
  outcome: "passed" | "failed" | "unknown";
  /** It is `recorded` where its own exit code tells. */
  source: "recorded" | "inferred";
  /** The lines that name what failed. */
  lines: string[];
  /** The call that started it, if that is an earlier one. What is said here replaces what was said before. */
  callId?: string;
  /** Its script first stashed the changes or checked out other code. */
  isOfOtherCode?: true;
}

/**
 * How a logged text can differ from the file's bytes. Without one, it does not.
 * - `line-ends`: CRLF became LF, and a byte-order mark may be gone. A change's hunks also have spaces for leading tabs.
 * - `last-line-end`: as `line-ends`, and the last line was given a line end that it may not have.
 * - `dedented`: CRLF became LF, and a change's hunks lack the indentation that all their lines share.
 * - `decoded`: the file is not in UTF-8.
 * - `gaps`: the lines that a shell filled in are left out.
 */
export type Fidelity = "line-ends" | "last-line-end" | "dedented" | "decoded" | "gaps";

/** Whole lines of a file. */
export interface FileText {
  path: string;
  text: string;
  /** From 1. */
  firstLine: number;
  reachesEnd: boolean;
  fidelity?: Fidelity;
}

export interface Replacement {
  old: string;
  new: string;
  /** Every occurrence, not the first. */
  all?: boolean;
  /** `old` is whole lines, and is looked for after the replacement before it, and then after the line `anchor`. */
  lines?: { anchor?: string; atEnd?: boolean };
  /** `new` goes after the file's last byte, and `old` is empty. */
  appends?: boolean;
}

/** What a log holds of a change besides its hunks. */
export interface ChangeContents {
  /** The whole text before an update. */
  before?: string;
  /** The whole text after it, as it was written. */
  after?: string;
  replacements?: Replacement[];
  fidelity?: Fidelity;
}

/** The agent copied a file aside. */
export interface Backup {
  /** Absolute, or from the session's folder. */
  path: string;
  /** The copy's name among the session's backups. Missing if there was no such file. */
  name?: string;
  /** It was taken just before the session first changed the file. */
  isOriginal: boolean;
  time?: string;
}

/** Text about an MCP server or a skill, which the model is given whether or not it has a use for it. */
export interface Offer {
  kind: "mcp" | "skill";
  name: string;
  /** Tells apart several texts about one server. */
  part?: string;
  /** With 0, it is taken back. */
  characters: number;
}

/** How the main conversation is set up from here on. Only the index reads it. */
export interface Setup {
  offers?: Offer[];
  /** Which calls the user is asked about, where no rule decides. */
  asksAbout?: "all" | "all_but_edits" | "none";
}
