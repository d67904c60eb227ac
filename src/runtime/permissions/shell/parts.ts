import type { Depth } from "../path-pattern.js";
import type { Word } from "./words.js";

/** The folders that the shell could be in. Undefined stands for one that cannot be told. */
export type Folders = readonly (string | undefined)[];

export interface Access {
  word: Word;
  action: "read" | "write" | "remove";
  /** How far the command goes into a folder. */
  depth: Depth;
  /** It puts a link there, or a folder that may hold links. */
  creates?: "link" | "folder";
  /** It searches the files that the disk holds there now, or with `endings` only those whose names end so. */
  search?: { endings?: string[] };
}

/** What a program does with its arguments. */
export interface Behaviour {
  /** "edits" changes only the paths that it names; "runs" could do anything. */
  effect: "reads" | "edits" | "runs";
  accesses: Access[];
  /** Why a program that often only reads may do more here. */
  doubt?: string;
  needsExactRule?: boolean;
}

interface BasePart {
  subject: string;
  /** Another part, such as the `sudo` that starts it, needs the approval. This one can only be objected to. */
  isCovered: boolean;
}

export interface CommandPart extends BasePart, Behaviour {
  type: "command";
  folders: Folders;
  /** Without its wrappers. */
  words: readonly Word[];
  /** It stands after the keyword `time`. */
  isTimed?: boolean;
  /** For deny and ask rules: the command with each layer of wrappers, and without. */
  forms: (readonly Word[])[];
  /** For allow rules. */
  spellings: string[];
  /** With its wrappers. Only an exact rule may match it: `Bash(timeout *)` must not allow every command. */
  wrappedSpelling?: string;
  /** The spelling to suggest, unless the same text could do something else next time. */
  narrowSpelling?: string;
}

export interface RedirectPart extends BasePart {
  type: "redirect";
  folders: Folders;
  access: Access;
}

export interface UnknownPart extends BasePart {
  type: "unknown";
  why: string;
}

/** Syntax that no rule for a single command approves. */
export interface UncheckedPart {
  type: "unchecked";
  subject: string;
  what: string;
  /** The least that passes it: a rule for the whole script, one for all of Bash, or bypassPermissions mode. */
  passesBy: "exact" | "blanket" | "bypass";
}

export type Part = CommandPart | RedirectPart | UnknownPart | UncheckedPart;

export const reads = (word: Word, depth: Depth = "none"): Access => ({ word, action: "read", depth });
export const writes = (word: Word, depth: Depth = "none"): Access => ({ word, action: "write", depth });
export const removes = (word: Word, depth: Depth): Access => ({ word, action: "remove", depth });

export const setOf = (names: string): ReadonlySet<string> => new Set(names.trim().split(/\s+/));
