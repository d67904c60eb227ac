import { setOf } from "./parts.js";

const HARMLESS = setOf(`NODE_ENV LANG LANGUAGE LC_ALL LC_CTYPE LC_TIME NO_COLOR FORCE_COLOR TZ TERM COLUMNS CI
  RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE GOOS GOARCH GO111MODULE CGO_ENABLED`);

/** These change what the rest of a script means, or hold code that the shell runs. */
const STEERING = /^(?:HOME|PWD|OLDPWD|CDPATH|IFS|GLOBIGNORE|ENV|BASH.*|SHELLOPTS|PS[0-4]|PROMPT_COMMAND)$/;
/** The shell evaluates what is assigned to these as arithmetic. */
const INTEGERS = /^(?:S?RANDOM|SECONDS|LINENO|OPTIND|HISTCMD|MAILCHECK)$/;

const SET_BY_SHELL = /^(?:_|BASH.*|REPLY|PWD|OLDPWD|OPTARG|MAPFILE)$/;

/** Whether a program may be given this variable without becoming another command. */
export const isHarmlessExport = (name: string): boolean => HARMLESS.has(name);

/** Setting a variable changes later programs only if it is exported already. By custom, lower-case ones are not. */
export const isHarmlessVariable = (name: string): boolean =>
  HARMLESS.has(name) || (/^[a-z_][a-z\d_]*$/.test(name) && !/_proxy$|^npm_/.test(name));

export const steersShell = (name: string): boolean => STEERING.test(name) || INTEGERS.test(name);

/**
 * What a script assigns to its variables, and which of them it uses in arithmetic. Bash evaluates a variable's text
 * there, and text such as `a[$(cmd)]` runs a command.
 */
export class ShellVariables {
  private readonly numeric = new Set(["RANDOM", "SECONDS", "LINENO"]);
  private readonly textual = new Set<string>();
  private readonly uses = new Map<string, string>();
  private readonly counts = new Map<string, number>();

  timesAssigned(name: string): number {
    return this.counts.get(name) ?? 0;
  }

  assign(name: string, isNumber: boolean): void {
    this.counts.set(name, this.timesAssigned(name) + 1);
    (isNumber ? this.numeric : this.textual).add(name);
  }

  use(name: string, subject: string): void {
    this.uses.set(name, subject);
  }

  /** The expressions that use a variable which may hold text. */
  doubtful(): string[] {
    const isNumber = (name: string) => this.numeric.has(name) && !this.textual.has(name) && !SET_BY_SHELL.test(name);
    return [...new Set([...this.uses].filter(([name]) => !isNumber(name)).map(([, subject]) => subject))];
  }
}
