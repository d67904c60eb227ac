export const MODES = ["default", "acceptEdits", "plan", "dontAsk", "bypassPermissions"] as const;
/** What happens where no rule matches, as in Claude Code. */
export type Mode = (typeof MODES)[number];

/** `ask` leaves it to the user. */
export type Verdict = "allow" | "ask" | "deny";

/** What a call would do, in the terms that rules speak of. Paths are as the call wrote them. */
export type Effect =
  | { type: "read"; path: string }
  | { type: "write"; path: string }
  | { type: "shell"; command: string }
  | { type: "fetch"; url: string }
  | { type: "agent"; name: string };

/** One call, as the policy sees it. */
export interface PermissionRequest {
  /** The tool's name, then its aliases. A rule may use any of them. */
  names: readonly string[];
  /** A call with none is judged by its tool's name and `readOnly` alone. */
  effects: readonly Effect[];
  readOnly: boolean;
  /** Where relative paths and commands start. A shell's folder can differ from the policy's. */
  cwd: string;
  /** The call's whole input, for rules such as `Bash(run_in_background:true)`. */
  input?: unknown;
  /** The strictest answer of the PreToolUse hooks. */
  hook?: { decision: Verdict; reason?: string };
}

/** Why one part of a call got its verdict. */
export interface Reason {
  /** The part: one command of a script, a path, a host, or the tool's name. */
  subject: string;
  decision: Verdict;
  /** A short clause, such as "it only reads" or "it is outside the working folders". */
  why: string;
  /** The rule that matched, as written. */
  rule?: string;
  /** That rule's file, or its flag. */
  source?: string;
}

/** The verdict on a whole call, with the reason for each of its parts. */
export interface Decision {
  /** The strictest of the reasons. */
  decision: Verdict;
  reasons: Reason[];
  /** Narrow allow rules that together would let the call pass. Empty where no narrow rule could. */
  suggestions: string[];
}

/** Follows every link in an absolute path, also where its last names do not exist yet. */
export type ResolvePath = (path: string) => string;

/** @internal What a folder holds, or that it is a file. Undefined where that cannot be told. */
export type ListFolder = (path: string) => { name: string; type: "file" | "folder" | "link" }[] | "file" | undefined;

/** A command from the `hooks` of a settings file. */
export interface Hook {
  event: "PreToolUse" | "PostToolUse";
  matches(toolName: string): boolean;
  /** Its `if`: a rule that the call must match too. */
  condition?: string;
  command: string;
  timeoutMs?: number;
  /** @internal With `block`, a hook that fails or times out blocks as exit 2 does. */
  onFailure?: "continue" | "block";
  /** @internal Claude Code would not wait for it, or not run it, so its approval does not count. */
  cannotAllow?: boolean;
  /** @internal Set on a stand-in for a guard that cannot run here, which has no command. The calls that it matches ask. */
  whyNotRun?: string;
  source: string;
}
