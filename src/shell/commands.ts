import { type Command, forEachChild, parse, type Statement, type SyntaxNode } from "unbash";
import { resolveIn } from "../text/paths.js";

export interface SimpleCommand {
  /** Without wrappers such as `timeout 60` or `npx`, and without the program's folder. */
  words: string[];
  /** The program as it was written, with its folder. */
  program: string;
  /** The variables that are set for it alone. */
  settings: string[];
  cwd: string | undefined;
  /** Where it starts in the script. Inside `bash -c`, that is only good for telling the order. */
  start: number;
  /** The files that its output is redirected to. */
  outputs: string[];
  /** The programs that its output is piped through, with their arguments. */
  filters: string[];
  /** It is one of those programs itself. */
  isFilter: boolean;
  /** Its error stream goes where its output does. */
  joinsErrors: boolean;
  /** Some of what it prints may never reach the log, because of a redirect or because it runs in the background. */
  isMuted: boolean;
  /** The operator before its pipeline. */
  follows?: string;
  /** If it fails, so does the script. */
  failsScript: boolean;
  /** It runs only after `||`, in a branch or in a loop. */
  isConditional: boolean;
}

/** What a command takes from the lists, pipelines and groups around it. */
type Context = Pick<SimpleCommand, "filters" | "isFilter" | "isMuted" | "follows" | "failsScript" | "isConditional">;

const MAX_LENGTH = 50_000;
const MAX_WRAPPER_WORDS = 12;
const WRAPPER = new RegExp(
  `^(?:${[
    "rtk (?:proxy|err|test|lint|summary)",
    "(?:sudo|env|time|nice|nohup|stdbuf|command|exec|xvfb-run|cross-env|npx|bunx|uvx|rtk)(?: -\\S+)*",
    "g?timeout(?: -\\S+)* \\S+",
    "(?:uv|poetry|pipenv|pdm|hatch|pixi|conda) run(?: (?:--(?:with|extra|group|project|directory|python)|-n) \\S+| -\\S+)*",
    "(?:bundle|npm|yarn|pnpm(?: (?:--filter|-F|-C) \\S+)?) (?:exec|dlx)(?: --)?|bun x",
    "(?:mise (?:exec|x)|dotenv|op run)(?: \\S+)*? --|nix develop(?: \\S+)? (?:-c|--command)",
    "docker(?:[ -]compose)? (?:exec|run)(?: -[euvw] \\S+| -\\S+)* \\S+",
    "python[\\d.]* -m|coverage run -m|\\w+=\\S*",
  ].join("|")}) `,
);

/** The commands of a script, in order. It follows `cd`, and looks into `bash -c`. */
export function commandsOf(script: string, cwd: string | undefined, maxLength = MAX_LENGTH): SimpleCommand[] {
  const walk = new Walk(cwd);
  try {
    if (script.length <= maxLength)
      walk.script(script, { filters: [], isFilter: false, isMuted: false, failsScript: true, isConditional: false });
  } catch (error) {
    // Nested deeper than the stack.
    if (!(error instanceof RangeError)) throw error;
  }
  return walk.commands;
}

class Walk {
  readonly commands: SimpleCommand[] = [];
  private hasPipefail = false;
  private stopsAtError = false;
  private offset = 0;

  constructor(private cwd: string | undefined) {}

  script(text: string, context: Context): void {
    this.list(parse(text).commands, context);
  }

  private list(statements: readonly Statement[], context: Context): void {
    statements.forEach(({ command, background }, at) => {
      const counts = (at === statements.length - 1 || this.stopsAtError) && !background;
      this.visit(command, {
        ...context,
        isMuted: context.isMuted || Boolean(background),
        failsScript: context.failsScript && counts,
        follows: at > 0 ? ";" : context.follows,
      });
    });
  }

  private visit(node: SyntaxNode, outer: Context): void {
    const { cwd } = this;
    const context = divertsOutput(node) ? { ...outer, isMuted: true } : outer;
    if (node.type === "Command") {
      this.add(node, context);
    } else if (node.type === "CompoundList") {
      this.list(node.commands, context);
    } else if (node.type === "Subshell" || node.type === "BraceGroup") {
      this.visit(node.body, context);
      if (node.type === "Subshell") this.cwd = cwd;
    } else if (node.type === "Redirected") {
      this.visit(node.command, context);
      this.commands.at(-1)?.outputs.push(...outputsOf(node));
    } else if (node.type === "AndOr") {
      node.commands.forEach((command, at) => {
        const failsScript = context.failsScript && !node.operators.includes("||", at);
        const isConditional = context.isConditional || node.operators[at - 1] === "||";
        this.visit(command, { ...context, failsScript, isConditional, follows: node.operators[at - 1] });
      });
    } else if (node.type === "Pipeline") {
      const programs = node.commands.map((command) =>
        command.type === "Command" ? [command.name, ...command.args].map((word) => word?.text).join(" ") : "",
      );
      const counts = context.failsScript && node.prefixes.every(({ type }) => type === "Time");
      node.commands.forEach((command, at) => {
        const failsScript = counts && (this.hasPipefail || at === programs.length - 1);
        const filters = [...programs.slice(at + 1), ...context.filters];
        // What `xargs` runs is no filter.
        const isFilter = context.isFilter || (at > 0 && !programs[at]?.startsWith("xargs"));
        const isMuted = context.isMuted || node.commands.slice(at + 1).some(divertsOutput);
        this.visit(command, { ...context, failsScript, filters, isFilter, isMuted });
      });
    } else if (node.type !== "Function") {
      forEachChild(node, (child) => this.visit(child, { ...context, failsScript: false, isConditional: true }));
    }
  }

  private add(node: Command, context: Context): void {
    // A shell would drop the backslashes of a Windows path.
    const written = [...(node.name ? [node.name] : []), ...node.args].map((word) =>
      word.type === "Assignment" || /^[\w.:-]+\\\w/.test(word.text) ? word.text : word.value,
    );
    const bare = unwrapped(written);
    const words = withProgramName(bare);
    const [program = "", first] = words;
    const inner = innerScriptOf(words);
    if (inner) {
      const { cwd, offset } = this;
      this.offset += node.pos;
      this.script(inner, context);
      [this.cwd, this.offset] = [cwd, offset];
      return;
    }
    const inWrappers = written.slice(0, written.length - bare.length).filter((word) => /^\w+=/.test(word));
    const settings = [...node.prefix.flatMap((each) => (each.type === "Assignment" ? [each.text] : [])), ...inWrappers];
    this.commands.push({
      words,
      program: bare[0] ?? "",
      settings,
      cwd: this.cwd,
      start: this.offset + node.pos,
      outputs: outputsOf(node),
      joinsErrors: node.redirects.some((each) => each.type === "Redirect" && each.operator === ">&"),
      ...context,
    });
    if (/^(cd|pushd|Set-Location|Push-Location)$/.test(program) && first) this.cwd = resolveIn(this.cwd, first);
    if (program === "set" && words.includes("pipefail")) this.hasPipefail = true;
    if (program === "set" && /^[-+]\w*e/.test(first ?? "")) this.stopsAtError = first?.startsWith("-") === true;
  }
}

/** What it has another shell run. Plain commands of PowerShell and of cmd read as Bash's do. */
function innerScriptOf([program = "", ...args]: string[]): string | undefined {
  if (/^(ba|z)?sh$/.test(program)) return /^-\w*c$/.test(args[0] ?? "") ? args[1] : undefined;
  if (!/^(?:powershell|pwsh|cmd)$/i.test(program)) return undefined;
  const at = args.findIndex((word) => /^(?:-c|-command|\/c)$/i.test(word));
  return at < 0 ? undefined : args.slice(at + 1).join(" ");
}

function targetsOf({ redirects }: Pick<Command, "redirects">): string[] {
  return redirects.flatMap(
    (redirect) =>
      (redirect.type === "Redirect" && /^&?>[>|]?$/.test(redirect.operator) && redirect.target?.value) || [],
  );
}

function outputsOf(node: Pick<Command, "redirects">): string[] {
  return targetsOf(node).filter((target) => !/^(\/dev\/|\$null$|nul$)/i.test(target));
}

function divertsOutput(node: SyntaxNode): boolean {
  if (node.type !== "Command" && node.type !== "Redirected") return false;
  return targetsOf(node).some((target) => !/^\/dev\/std(?:out|err)$/.test(target));
}

function withProgramName([program, ...rest]: string[]): string[] {
  if (program === undefined) return [];
  return [program.includes("=") ? program : program.replace(/^.*[/\\]|\.(exe|cmd)$/g, ""), ...rest];
}

function unwrapped(words: string[]): string[] {
  const wrapper = WRAPPER.exec(
    withProgramName(words)
      .slice(0, MAX_WRAPPER_WORDS)
      .map((word) => (word.includes(" ") ? word.replace(/ .*/s, "") : word))
      .join(" "),
  )?.[0];
  return wrapper ? unwrapped(words.slice(wrapper.split(" ").length - 1)) : words;
}
