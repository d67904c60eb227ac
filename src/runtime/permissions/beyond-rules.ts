import { isAbsolute, resolve } from "node:path";
import { type Case, type Finding, finding } from "./finding.js";
import type { Target } from "./judge-access.js";
import { isPlainSed } from "./shell/needs-rule.js";
import { type Access, type CommandPart, type Folders, type Part, setOf } from "./shell/parts.js";
import { isCertain } from "./shell/words.js";
import { FED_ARGUMENTS } from "./shell/wrappers.js";

// What Claude Code lets no rule for a command approve. A rule for all of Bash does, as does a hook.

/** Claude Code does not look at these programs' paths. */
const UNWATCHED = setOf("chmod ln tar dd truncate gzip xxd test [");
const EVALUATORS = setOf("source . exec trap alias");
const GIT_STRUCTURE = /(?:^|\/)(?:head|objects|refs|hooks)(?:\/|$)/i;
const BACK_OUT_OF_FOLDER = /(?:^|\/)(?!\.\.?\/)[^/]+\/+(?:\.\/+)*\.\.(?:\/|$)/;

const programOf = ({ words }: CommandPart) => words[0]?.value ?? "";

/** The cautions of one script, many of which depend on its other commands. */
export class Cautions {
  /** How often it changes to another folder than the one that it starts in. */
  private readonly moves: number;
  private readonly buildsRepository: boolean;
  /** With a `cd` that ends its statement and a pipe, even a `cd` to the same folder makes its reads unsure. */
  private readonly pipesAfterCd: boolean;

  constructor(
    private readonly call: Case,
    text: string,
    parts: readonly Part[],
  ) {
    const start = resolve(call.request.cwd);
    let moves = 0;
    let buildsRepository = false;
    for (const part of parts) {
      if (part.type === "command" && /^(?:cd|pushd|popd)$/.test(programOf(part))) {
        const target = part.words[1];
        if (!target || !isCertain(target) || resolve(start, target.value) !== start) moves++;
      }
      const accesses = part.type === "command" ? part.accesses : part.type === "redirect" ? [part.access] : [];
      buildsRepository ||= accesses.some(({ action, word }) => action === "write" && GIT_STRUCTURE.test(word.value));
    }
    this.moves = moves;
    this.pipesAfterCd = /\bcd [^&;\n]*[;\n]/.test(text) && text.includes("|");
    this.buildsRepository = buildsRepository;
  }

  ofCommand(part: CommandPart): string | undefined {
    const program = programOf(part);
    const args = part.words.slice(1);
    const values = args.map(({ value }) => value);
    if (program === "cd" && this.moves > 1) return "the script changes folder more than once";
    if (EVALUATORS.has(program) || (/^g?awk$/.test(program) && /system|getline|\|\s*"|>\s*"/.test(values.join(" ")))) {
      return "it can run other commands";
    }
    switch (program) {
      case "git":
        if (this.moves > 0) return "git in another folder may run what that repository configures";
        if (this.buildsRepository) return "the script writes what git could take for a repository";
        break;
      case "cp":
      case "mv":
        if (values.some((value) => value.startsWith("-"))) return `a flag of ${program} can change where it writes`;
        break;
      case "find":
      case "sed":
        if (args.some((word) => !isCertain(word) && word !== FED_ARGUMENTS)) return "an expansion could become a flag";
        if (program === "sed" && this.moves > 0 && !isPlainSed(values)) return "it may write after a change of folder";
        break;
      case "jq":
        if (values.some((value) => /^-\w*[fL]|^--(?:from-file|rawfile|slurpfile|library)/.test(value)))
          return "it loads other files";
        break;
      case "printf":
        if (args.some(({ isComputed }) => isComputed)) return "what it prints is known only when it runs";
        break;
      case "test":
        if (values.some((value) => /^[=!]?=$/.test(value))) return "it compares text";
    }
    if (!watchesPaths(part)) return undefined;
    for (const access of part.accesses) {
      if (program === "cd" && /^(?:\.\.\/?)+[^.$`]*$/.test(access.word.value)) continue;
      if (program !== "cd" && this.mayMisread(access, part.folders))
        return "after cd, it is hard to tell what it reads";
      const why = access.word.value.startsWith("/dev/") ? "it names a device" : this.ofPath(access);
      if (why) return why;
    }
    return undefined;
  }

  ofRedirect(access: Access): string | undefined {
    const { value } = access.word;
    if (value === "/dev/null") return undefined;
    if (value.startsWith("/dev/")) return "it names a device";
    return this.moves > 0 && !isAbsolute(value) ? "it opens a file after a change of folder" : this.ofPath(access);
  }

  /** Emptying a folder that is hard to tell asks in every mode. */
  objection(subject: string, { access: { word, action, depth }, location }: Target): Finding | undefined {
    if (action !== "remove" || !location || !/\*\/?$/.test(word.glob ?? "")) return undefined;
    const isDeep = depth !== "none" && (location.globs.length > 1 || word.value.endsWith("/"));
    if (this.moves === 0 && !isDeep) return undefined;
    return finding(subject, "ask", "it empties folders that are hard to tell, which only a person can approve");
  }

  /** Beside a Read deny rule, a relative path must be plain, and its folder sure. */
  private mayMisread({ word, depth }: Access, folders: Folders): boolean {
    if (this.moves === 0 && !this.pipesAfterCd) return false;
    if (isAbsolute(word.value) || !this.call.policy.rules.deny.some(({ type }) => type === "Read")) return false;
    return !isCertain(word) || (this.moves > 0 ? folders.length > 1 : depth === "any");
  }

  private ofPath({ word, action }: Access): string | undefined {
    const { value } = word;
    if (action !== "read" && this.moves > 0) return "it writes after a change of folder";
    if (action !== "read" && /[*?[]/.test(value)) return "it writes to a path with a wildcard";
    if (!word.isComputed && /[$`]/.test(value)) return "its path has $ or a backtick in it";
    if (!value.includes("..")) return undefined;
    return BACK_OUT_OF_FOLDER.test(value) || (this.moves > 0 && /(?:^|\/)\.\.(?:\/|$)/.test(value))
      ? "its path goes back out of a folder"
      : undefined;
  }
}

/** Whether its paths must be in the working folders, or under a path rule, even where a rule allows the command. */
export function watchesPaths(part: CommandPart): boolean {
  const program = programOf(part);
  return program === "git" ? part.words[1]?.value === "diff" : !UNWATCHED.has(program);
}
