// Follows a script that ended with exit code 0, and finds the text that it surely wrote to files.
import {
  type AndOr,
  type Command,
  forEachChild,
  type Pipeline,
  parse,
  type Redirection,
  type Statement,
  type SyntaxNode,
} from "unbash";
import { isAbsolute, resolveIn } from "../../text/paths.js";
import type { FileChange } from "../../transcript/blocks.js";
import { parseEnvelopePatch } from "./envelope-patch.js";
import { echoed, formatted } from "./printers.js";
import { redirectedText, streamsOf } from "./streams.js";
import { appliedChanges } from "./unified-patch.js";
import { GAP, isKnown, pathOf, textOf } from "./words.js";

/** A change, with the part of the script that made it. */
export interface Written {
  change: FileChange;
  start: number;
  end: number;
}

interface Result {
  /** What is left on its standard output. */
  printed: string;
  /** False where that is not known. */
  succeeded: boolean;
}

interface Context {
  /** The script's exit code shows that it succeeded. */
  isProven: boolean;
  /** Its errors would not be in the log. */
  isSilenced: boolean;
  input: string;
}

const UNKNOWN: Result = { printed: GAP, succeeded: false };
/** They print nothing, and fail only with a complaint. */
const QUIET = /^(?:mkdir|touch|chmod|rm|cp|mv|true|:|sleep|set|umask)$/;
const SETS_VARIABLES = /^(?:read|readarray|mapfile|unset|eval|source|\.|declare|typeset|local|readonly|let|getopts)$/;
const COMPLAINT =
  /no such file|not a directory|is a directory|permission denied|not permitted|read-only file|file exists|cannot (?:overwrite|create)|no space left/i;
const PATCH_COMPLAINT =
  /^(?:error|fatal|patch): |FAILED|Skipp(?:ing|ed) patch|can't find file|hunks? ignored|with conflicts|^(?:Failed to|Invalid (?:patch|context))|verification failed|command not found/m;

/** `cwd` and the paths that come back are absolute, or from the folder that the call started in. */
export function writtenByScript(script: string, cwd: string, output: string): Written[] {
  const run = new Run(cwd, output);
  try {
    run.script(script, { isProven: true, isSilenced: false, input: GAP });
  } catch (error) {
    // Nested deeper than the stack.
    if (!(error instanceof RangeError)) throw error;
    return [];
  }
  return run.written;
}

/** What a subshell gets a copy of. */
interface Shell {
  /** Missing once it is not known. */
  cwd: string | undefined;
  variables: Map<string, string>;
  name?: string;
  isInner?: true;
  stopsAtError: boolean;
  mayHaveLeft: boolean;
  /** Where its text starts in the whole script. */
  offset: number;
}

class Run {
  readonly written: Written[] = [];
  private shell: Shell;
  private readonly functions = new Set<string>();
  private complaints: string | undefined;
  private hasPatchComplaint: boolean | undefined;

  constructor(
    cwd: string,
    private readonly output: string,
  ) {
    this.shell = { cwd, variables: new Map(), stopsAtError: false, mayHaveLeft: false, offset: 0 };
  }

  script(text: string, context: Context): Result {
    const { commands, errors } = parse(text);
    return errors?.length ? UNKNOWN : this.list(commands, context);
  }

  private list(statements: readonly Statement[], context: Context): Result {
    let all: Result = { printed: "", succeeded: true };
    for (const [at, { command, background }] of statements.entries()) {
      if (this.shell.mayHaveLeft) return UNKNOWN;
      const endsScript = at === statements.length - 1 || (this.shell.stopsAtError && command.type !== "AndOr");
      const own = { ...context, isProven: context.isProven && endsScript, input: at === 0 ? context.input : GAP };
      const { printed, succeeded } = background ? UNKNOWN : this.visit(command, own);
      all = { printed: all.printed + printed, succeeded };
    }
    return all;
  }

  private visit(node: SyntaxNode, context: Context): Result {
    switch (node.type) {
      case "Command":
        return this.redirected(node, context, (inner) => this.command(node, inner));
      case "Redirected":
        return this.redirected(node, context, (inner) => this.visit(node.command, inner));
      case "BraceGroup":
        return this.list(node.body.commands, context);
      case "Subshell":
        return this.inSubshell({}, () => this.list(node.body.commands, context));
      case "AndOr":
        return this.andOr(node, context);
      case "Pipeline":
        return this.pipeline(node, context);
      default:
        this.mayRun(node);
        return { printed: GAP, succeeded: context.isProven };
    }
  }

  private andOr({ commands, operators }: AndOr, context: Context): Result {
    // After `a && b || exit 1`, both have succeeded.
    const isGuarded = operators.indexOf("||") === operators.length - 1 && exitsWithFailure(commands.at(-1));
    const isProven = (isGuarded && !this.shell.isInner) || (context.isProven && !operators.includes("||"));
    let all: Result = { printed: "", succeeded: true };
    for (const [at, command] of commands.entries()) {
      if (all.succeeded && operators[at - 1] === "||") continue;
      if (!all.succeeded || this.shell.mayHaveLeft) this.mayRun(command);
      const { printed, succeeded } =
        all.succeeded && !this.shell.mayHaveLeft ? this.visit(command, { ...context, isProven }) : UNKNOWN;
      all = { printed: all.printed + printed, succeeded };
    }
    return all;
  }

  private pipeline({ commands, prefixes }: Pipeline, context: Context): Result {
    const isNegated = prefixes.some(({ type }) => type === "Negation");
    let last: Result = { printed: context.input, succeeded: true };
    for (const [at, command] of commands.entries()) {
      const isLast = at === commands.length - 1;
      const own = { ...context, isProven: context.isProven && isLast && !isNegated, input: last.printed };
      // `2>&1 | grep` may drop a complaint.
      if (!isLast && command.type === "Command" && command.redirects.some(({ operator }) => operator === ">&"))
        own.isSilenced = true;
      last = this.inSubshell({}, () => this.visit(command, own));
    }
    return { ...last, succeeded: last.succeeded && !isNegated };
  }

  private inSubshell(changes: Partial<Shell>, run: () => Result): Result {
    const outer = this.shell;
    this.shell = { ...outer, variables: new Map(outer.variables), isInner: true, ...changes };
    const result = run();
    this.shell = outer;
    return result;
  }

  /** It may or may not have run, so whatever it could have changed is no longer known. */
  private mayRun(node: SyntaxNode): void {
    if (node.type === "Function") this.functions.add(node.name.value);
    if (node.type === "Assignment") this.shell.variables.delete(node.name);
    if (node.type === "For" || node.type === "Select") this.shell.variables.delete(node.name.value);
    if (node.type === "Command") this.forgetAfter(node);
    forEachChild(node, (child) => this.mayRun(child));
  }

  private forgetAfter(node: Command): void {
    const program = node.name?.value ?? "";
    const isOwn = this.functions.has(program);
    if (isOwn || /^(?:cd|pushd|popd|eval)$/.test(program)) this.shell.cwd = undefined;
    if (isOwn || SETS_VARIABLES.test(program) || node.args[0]?.text === "-v") this.shell.variables.clear();
    // Had the outermost shell left with a failure, the call would have failed.
    const isHarmless = exitsWithFailure(node) && !this.shell.isInner;
    if (/^(?:exit|return|exec)$/.test(program) && !isHarmless) this.shell.mayHaveLeft = true;
  }

  private redirected(
    node: { pos: number; end: number; redirects: readonly Redirection[] },
    context: Context,
    run: (context: Context) => Result,
  ): Result {
    const { cwd, variables } = this.shell;
    const streams = streamsOf(node.redirects, variables);
    const isSilenced = context.isSilenced || streams.hidesErrors;
    const inner = { ...context, isSilenced, input: streams.input ?? context.input };
    const { file } = streams;
    // The shell opens the file first, and runs nothing if it cannot.
    if (file && file.path !== "/dev/null" && !this.worked(inner, [file.path])) return UNKNOWN;
    const { printed, succeeded } = run(inner);
    if (!file) return { printed, succeeded };
    this.record(node, cwd, redirectedText(file, printed));
    return { printed: "", succeeded };
  }

  private command(node: Command, context: Context): Result {
    const { variables } = this.shell;
    const written = node.name ? [node.name, ...node.args] : [];
    const words = written.slice(/^(?:sudo|command|builtin)$/.test(node.name?.text ?? "") ? 1 : 0);
    const [name = "", ...args] = words.map((word) => textOf(word, variables));
    const program = name.slice(name.lastIndexOf("/") + 1);
    const paths = words.slice(1).map((word) => pathOf(word, variables));
    const operands = paths.filter((word) => !word.startsWith("-"));
    const done = (printed: string, succeeded = true) => ({ printed, succeeded: succeeded || context.isProven });

    if (!node.name || program === "export") return done("", this.assign(node));
    if (program === "cd") return done("", this.changeFolder(operands[0], context));
    this.forgetAfter(node);
    if (this.functions.has(program)) return done(GAP, false);
    if (program === "set" && /^[-+][a-z]*e/.test(args[0] ?? "")) this.shell.stopsAtError = args[0]?.[0] === "-";
    if (QUIET.test(program)) return done(args.some(isVerbose) ? GAP : "", this.worked(context, operands));
    if (program === "echo") return done(echoed(args, this.shell.name));
    if (program === "printf") return done(formatted(args));
    if (program === "cat" && args.every((word) => word === "-")) return done(context.input);
    if (program === "tee") {
      const flags = args.filter((word) => word.startsWith("-"));
      const appends = flags.length > 0;
      const worked = this.worked(context, operands) && flags.every((flag) => /^(?:-a|--append)$/.test(flag));
      for (const path of worked ? operands : [])
        this.record(node, this.shell.cwd, redirectedText({ path, appends }, context.input));
      return done(context.input, worked);
    }
    if (/^(?:ba|z|da)?sh$/.test(program)) return this.innerShell(node, program, args, context);
    return done(GAP, this.patch(node, program, args, context));
  }

  /** Whether it surely succeeded. A command's output in a value may have come with a failure. */
  private assign({ prefix, args }: Command): boolean {
    const { variables } = this.shell;
    const values = [...prefix, ...args].flatMap((each) => {
      if (each.type !== "Assignment") return [];
      const { name, value, append, index } = each;
      const text = value.type === "Word" && !append && !index ? textOf(value, variables) : GAP;
      variables.set(name, text);
      return each.text;
    });
    return !values.some((text) => /\$\(|`/.test(text));
  }

  private changeFolder(folder: string | undefined, context: Context): boolean {
    const worked = folder !== undefined && this.worked(context, [folder]);
    this.shell.cwd = worked ? placed(this.shell.cwd, folder) : undefined;
    return worked;
  }

  private innerShell(node: Command, name: string, args: string[], context: Context): Result {
    const at = args.findIndex((word) => !/^-[celux]+$/.test(word));
    const flags = args.slice(0, at < 0 ? undefined : at).join("");
    const text = flags.includes("c") ? args[at] : at < 0 ? context.input : undefined;
    if (!isKnown(text)) return { printed: GAP, succeeded: context.isProven };
    const offset = this.shell.offset + node.pos;
    return this.inSubshell({ name, offset, variables: new Map(), stopsAtError: flags.includes("e") }, () =>
      this.script(text, { ...context, input: GAP }),
    );
  }

  /** Whether it is a patch that was applied. */
  private patch(node: Command, program: string, args: string[], context: Context): boolean {
    const folder = program === "git" && args[0] === "-C" ? args[1] : undefined;
    const [verb, ...rest] = args.slice(folder ? 2 : 0);
    const isEnvelope = /^apply_?patch$/.test(program);
    const text = (isEnvelope && verb) || context.input;
    if (!(isEnvelope || program === "patch" || (program === "git" && verb === "apply"))) return false;
    this.hasPatchComplaint ??= PATCH_COMPLAINT.test(this.output);
    if (!isKnown(text) || !(context.isProven || !(context.isSilenced || this.hasPatchComplaint))) return false;
    const changes = isEnvelope
      ? parseEnvelopePatch(text)
      : program === "git"
        ? appliedChanges("git", rest, text)
        : appliedChanges("patch", args, text);
    const cwd = placed(this.shell.cwd, folder ?? ".");
    const isFromRoot = program === "git" && /^diff --git /m.test(text);
    for (const change of changes) this.record(node, isFromRoot ? rootAbove(cwd, change.path) : cwd, change);
    return true;
  }

  /** For a command that fails only with a complaint, which names one of these paths. */
  private worked({ isProven, isSilenced }: Context, paths: string[]): boolean {
    if (isProven || isSilenced) return isProven;
    this.complaints ??= this.output
      .split("\n")
      .filter((line) => COMPLAINT.test(line))
      .join("\n");
    const { complaints } = this;
    // `mkdir -p` names only the part that it could not make.
    const isNamed = (path: string) => complaints.includes(path.replace(/^~/, "").split(GAP)[0] ?? "");
    return complaints === "" || !(paths.some(isNamed) || complaints.includes("mkdir: "));
  }

  private record({ pos, end }: { pos: number; end: number }, cwd: string | undefined, change?: FileChange): void {
    const path = change && placed(cwd, change.path);
    if (!change || !path || /^\/(?:dev|proc)\//.test(path)) return;
    const movedTo = change.movedTo && placed(cwd, change.movedTo);
    const { offset } = this.shell;
    this.written.push({
      change: { ...change, path, ...(movedTo && { movedTo }), byShell: true },
      start: offset + pos,
      end: offset + end,
    });
  }
}

const isVerbose = (word: string) => /^-[a-z]*v|^--verbose/.test(word);

const exitsWithFailure = (node: SyntaxNode | undefined) =>
  node?.type === "Command" && node.name?.text === "exit" && /^[1-9]\d?$/.test(node.args[0]?.text ?? "");

const placed = (cwd: string | undefined, path: string) =>
  isKnown(path) && (cwd !== undefined || isAbsolute(path)) ? resolveIn(cwd, path) : undefined;

/** Git's own patches name files from the repository's root, and it applies only those under the present folder. */
function rootAbove(cwd: string | undefined, path: string): string | undefined {
  if (!cwd || isAbsolute(cwd)) return cwd;
  return path.startsWith(`${cwd}/`) ? "" : cwd;
}
