import { type Fields, isFields } from "../../transcript/values.js";
import { PolicyError } from "./errors.js";
import { isCondition } from "./hook-condition.js";
import { readJsonObject } from "./json-file.js";
import type { Limits } from "./policy.js";
import { type Hook, MODES, type Mode, type Verdict } from "./types.js";
import { unappliedIn } from "./unapplied.js";

export interface WrittenHook extends Hook {
  matcher: string;
}

/** What one `settings.json` says about permissions. */
export interface Settings extends Record<Verdict, string[]> {
  path: string;
  additionalDirectories: string[];
  defaultMode?: Mode;
  disablesBypass: boolean;
  disableAllHooks?: boolean;
  hooks: WrittenHook[];
  env: Record<string, string>;
  limits: Limits;
  /** It counts only in a managed file. */
  locksHooks: boolean;
  warnings: string[];
}

const HOOK_EVENTS = ["PreToolUse", "PostToolUse"] as const;
/** Claude Code has these too. The nearest of ours is the one that asks. */
const FOREIGN_MODES = ["auto", "manual", "delegate"];
/** A timer set for longer fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export function readSettings(path: string, isManaged = false): Settings | undefined {
  const json = readJsonObject(path);
  return json && new SettingsReader(path).read(json, isManaged);
}

class SettingsReader {
  private readonly warnings: string[] = [];

  constructor(private readonly path: string) {}

  read(json: Fields, isManaged: boolean): Settings {
    const permissions = this.object(json.permissions, "permissions");
    const hooks = this.object(json.hooks, "hooks");
    for (const warning of unappliedIn(json, isManaged)) this.warn(warning);
    const isSet = (key: string) => this.flag(permissions[key], `permissions.${key}`);
    const strings = (key: string) =>
      this.list(permissions[key], `permissions.${key}`).map((item, i) => this.string(item, `permissions.${key}[${i}]`));
    return {
      path: this.path,
      allow: this.list(permissions.allow, "permissions.allow").flatMap((rule, i) => {
        if (typeof rule === "string") return rule;
        this.warn(`permissions.allow[${i}] is skipped, as it is not a string`);
        return [];
      }),
      ask: strings("ask"),
      deny: strings("deny"),
      additionalDirectories: strings("additionalDirectories"),
      defaultMode: this.mode(permissions.defaultMode),
      disablesBypass: Boolean(permissions.disableBypassPermissionsMode),
      disableAllHooks: this.flag(json.disableAllHooks, "disableAllHooks"),
      env: this.env(json.env),
      limits: {
        blocksOutsideReads: isSet("blockReadsOutsideWorkingDirectories"),
        blocksOutsideWrites: isSet("blockWritesOutsideWorkingDirectories"),
        deniesQuestions: isSet("denyInsteadOfPrompting"),
        locksRules: this.flag(json.allowManagedPermissionRulesOnly, "allowManagedPermissionRulesOnly"),
      },
      locksHooks:
        this.flag(json.allowManagedHooksOnly, "allowManagedHooksOnly") ||
        [json.strictPluginOnlyCustomization].flat().some((value) => value === true || value === "hooks"),
      hooks: HOOK_EVENTS.flatMap((event) =>
        this.list(hooks[event], `hooks.${event}`).flatMap((group, i) =>
          this.hooks(event, group, `hooks.${event}[${i}]`),
        ),
      ),
      warnings: this.warnings,
    };
  }

  private env(value: unknown): Record<string, string> {
    const entries = Object.entries(this.object(value, "env")).map(([name, given]) => {
      const text = this.string(typeof given === "object" ? given : String(given), `env.${name}`);
      return /^[^=\0]+$/.test(name) && !text.includes("\0")
        ? [name, text]
        : this.fail(`env.${name}`, "a variable without = in its name, and without NUL");
    });
    return Object.fromEntries(entries);
  }

  private mode(value: unknown): Mode | undefined {
    const mode = MODES.find((name) => name === value);
    if (mode || value === undefined) return mode;
    if (!FOREIGN_MODES.some((name) => name === value))
      this.fail("permissions.defaultMode", `one of ${MODES.join(", ")}`);
    this.warn(`the mode ${value} is taken as default`);
    return "default";
  }

  private hooks(event: Hook["event"], value: unknown, where: string): WrittenHook[] {
    const group = this.object(value, where);
    const matcher = this.string(group.matcher ?? "", `${where}.matcher`);
    const matches = this.matcher(matcher, `${where}.matcher`);
    if (group.hooks === undefined) this.fail(`${where}.hooks`, "a list");
    return this.list(group.hooks, `${where}.hooks`).flatMap((item, index): WrittenHook | [] => {
      const at = `${where}.hooks[${index}]`;
      const written = this.object(item, at);
      const { type, shell = "bash", timeout, onFailure } = written;
      const condition = written.if === undefined ? undefined : this.condition(written.if, `${at}.if`);
      const hook = { event, matcher, matches, condition, source: this.path };
      if (this.string(type, `${at}.type`) !== "command" || shell !== "bash") {
        const kind = type === "command" ? `for ${shell}` : `of the type ${type}`;
        const guards = event === "PreToolUse";
        this.warn(`${at} does NOT run, as it is ${kind}${guards ? ". The calls that it matches ask instead" : ""}`);
        return guards ? { ...hook, command: "", whyNotRun: `a hook ${kind} guards it, and cannot run here` } : [];
      }
      if (timeout !== undefined && !(typeof timeout === "number" && timeout > 0))
        this.fail(`${at}.timeout`, "a number of seconds");
      if (onFailure !== undefined && onFailure !== "continue" && onFailure !== "block")
        this.fail(`${at}.onFailure`, "continue or block");
      return {
        ...hook,
        command: this.command(written.command, written.args, at),
        timeoutMs: timeout === undefined ? undefined : Math.min(timeout * 1000, MAX_TIMER_MS),
        onFailure,
        cannotAllow: Boolean(written.async || written.asyncRewake),
      };
    });
  }

  /** With `args`, each is one word, in which only the project's folder is filled in. */
  private command(command: unknown, args: unknown, where: string): string {
    const program = this.string(command, `${where}.command`);
    if (args === undefined) return program;
    const words = this.list(args, `${where}.args`).map((arg, i) => this.string(arg, `${where}.args[${i}]`));
    return [program, ...words]
      .map((word) => `"${word.replace(/["\\`]|\$(?!\{CLAUDE_PROJECT_DIR\})/g, "\\$&")}"`)
      .join(" ");
  }

  private condition(value: unknown, where: string): string {
    const rule = this.string(value, where);
    return isCondition(rule) ? rule : this.fail(where, "one rule, such as Bash(git *)");
  }

  private matcher(text: string, where: string): Hook["matches"] {
    if (text === "" || text === "*") return () => true;
    const isList = /^[\w|,\s-]+$/.test(text);
    try {
      const regExp = new RegExp(isList ? `^(?:${text.replace(/\s/g, "").replaceAll(",", "|")})$` : text);
      // A hook that guards Edit was written without knowing of EditLines.
      return (name) => regExp.test(name) || (name === "EditLines" && regExp.test("Edit"));
    } catch {
      return this.fail(where, "a list of names or a regular expression");
    }
  }

  private flag(value: unknown, where: string): boolean | undefined {
    return value === undefined || typeof value === "boolean" ? value : this.fail(where, "true or false");
  }

  private object(value: unknown, where: string): Fields {
    return value === undefined ? {} : isFields(value) ? value : this.fail(where, "an object");
  }

  private list(value: unknown, where: string): unknown[] {
    return value === undefined ? [] : Array.isArray(value) ? value : this.fail(where, "a list");
  }

  private string(value: unknown, where: string): string {
    return typeof value === "string" ? value : this.fail(where, "a string");
  }

  private warn(message: string): void {
    this.warnings.push(`${this.path}: ${message}`);
  }

  private fail(where: string, expected: string): never {
    throw new PolicyError(`${this.path}: ${where} must be ${expected}.`);
  }
}
