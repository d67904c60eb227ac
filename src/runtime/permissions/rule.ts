import { CommandPattern } from "./command-pattern.js";
import { PolicyError } from "./errors.js";
import { globToRegExp } from "./glob.js";
import { canonicalHost, hostPattern } from "./host-pattern.js";
import { type InputTest, inputTestOf } from "./input-rule.js";
import { type Anchors, PathPattern } from "./path-pattern.js";
import { familyOf } from "./tool-names.js";
import type { Verdict } from "./types.js";

/** What every kind of rule has. */
export interface BaseRule {
  readonly text: string;
  /** Its file, or its flag. */
  readonly source: string;
  /** `Bash(timeout:*)` restricts both the program of that name and the calls that have such an input. */
  readonly input?: InputTest;
}

export interface InputRule extends BaseRule {
  readonly type: "input";
}

export interface NameRule extends BaseRule {
  readonly type: "name";
  readonly name: RegExp;
}

export interface PathRule extends BaseRule {
  readonly type: "Read" | "Edit";
  readonly patterns: readonly PathPattern[];
  /** From the `!` rules that follow it in its list. */
  readonly exceptions: PathPattern[];
  /** An allow rule such as `Edit(*)` is for that one tool. */
  readonly onlyFor?: string;
}

export interface CommandRule extends BaseRule {
  readonly type: "Bash";
  readonly pattern: CommandPattern;
}

export interface TargetRule extends BaseRule {
  readonly type: "WebFetch" | "Agent";
  readonly target: RegExp;
  /** For WebFetch: it names no host in particular. */
  readonly matchesAll?: boolean;
}

export type Rule = NameRule | PathRule | CommandRule | TargetRule | InputRule;

export interface RuleList {
  verdict: Verdict;
  rules: readonly string[];
  source: string;
  /** Where its `/p` starts. By default, the project's root. */
  root?: string;
}

const TAKE_PATTERNS = /^(?:Bash|Read|Edit|WebFetch|Agent|Task)$/;

/** Compiles one list. `anchors.root` is the project's root. */
export function compileRules(list: RuleList, anchors: Anchors, warn: (warning: string) => void): Rule[] {
  const compiled: Rule[] = [];
  for (const text of list.verdict === "allow" ? list.rules : list.rules.flatMap(withPlainSpaces)) {
    try {
      const rule = compileRule(text, list, anchors, compiled);
      if (typeof rule === "string") warn(`${list.source}: the rule ${text} is ignored: ${rule}`);
      else if (rule) compiled.push(rule);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      const fault = `${list.source}: the rule ${JSON.stringify(text)} is malformed`;
      // Without an allow rule a call only asks. Without a deny rule it might run.
      if (list.verdict !== "allow") throw new PolicyError(`${fault}: ${error.message}`);
      warn(`${fault}, and is skipped: ${error.message}`);
    }
  }
  return compiled;
}

/** A rule pasted from a web page can hold spaces that only look plain. It must still restrict what it seems to. */
function withPlainSpaces(text: string): string[] {
  const plain = text.replace(/\p{Zs}/gu, " ").replace(/[\u200b\ufeff]/g, "");
  return plain === text ? [text] : [text, plain];
}

export function splitRule(text: string): { tool: string; specifier?: string } | undefined {
  const [, tool, specifier] = /^([\w*][\w*.-]*)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  return tool === undefined ? undefined : { tool, specifier };
}

/** A string says why the rule has no effect. */
function compileRule(text: string, list: RuleList, anchors: Anchors, earlier: Rule[]): Rule | string | undefined {
  const { tool, specifier } = splitRule(text) ?? {};
  if (tool === undefined) throw new SyntaxError("write Tool or Tool(specifier), such as Bash(npm test *)");
  const restricts = list.verdict !== "allow";
  if (!restricts && text !== text.trim()) throw new SyntaxError("it has spaces around it");
  const input = restricts && specifier ? inputTestOf(tool === "Task" ? "Agent" : tool, specifier) : undefined;
  const written = { text, source: list.source, input };

  if (specifier === undefined || (restricts && specifier === "*" && !TAKE_PATTERNS.test(tool))) {
    if (!restricts && tool.includes("*") && !/^mcp__[^*]+__/.test(tool)) {
      return "an allow rule takes * in a name only after mcp__server__";
    }
    const isServer = tool.startsWith("mcp__") && !tool.slice("mcp__".length).includes("__");
    const name = globToRegExp(tool === "Task" ? "Agent" : tool, false);
    return { ...written, type: "name", name: isServer ? new RegExp(`${name.source.slice(0, -1)}(?:__|$)`) : name };
  }
  if (specifier.trim() === "") throw new SyntaxError(`its parentheses are empty; for every call, write ${tool}`);

  if (tool === "Bash") return { ...written, type: "Bash", pattern: new CommandPattern(specifier) };
  if (!restricts && specifier === "*" && /^(?:Read|Edit|Write)$/.test(tool)) {
    const patterns = [new PathPattern(specifier, anchors, false)];
    return { ...written, type: tool === "Read" ? tool : "Edit", patterns, exceptions: [], onlyFor: tool };
  }
  if (tool === "Read" || tool === "Edit") {
    if (!restricts && /(?:^|\/)\.\.(?:\/|$)/.test(specifier))
      return "an allow rule takes no .., so start it with // or ~/";
    const isException = specifier.startsWith("!");
    if (isException && !restricts) throw new SyntaxError("only deny and ask rules take exceptions");
    // A restriction must hold from a subfolder of the project too.
    const folders = new Set(restricts ? [anchors.cwd, anchors.root] : [anchors.cwd]);
    const root = list.root ?? anchors.root;
    const path = isException ? specifier.slice(1) : specifier;
    const patterns = [...folders].map((cwd) => new PathPattern(path, { ...anchors, cwd, root }, restricts));
    if (!isException) return { ...written, type: tool, patterns, exceptions: [] };
    for (const rule of earlier) if (rule.type === tool) rule.exceptions.push(...patterns);
    return undefined;
  }
  // A plugin's subagent has a colon in its name.
  if (input && familyOf(tool) !== "Agent") return { ...written, type: "input" };
  if (tool === "WebFetch") {
    const host = specifier === "*" ? "*" : canonicalHost(/^domain:(.*)$/.exec(specifier.trim())?.[1]?.trim() ?? "");
    if (!host) throw new SyntaxError("write a host without scheme, port or path, as in WebFetch(domain:example.com)");
    return { ...written, type: tool, target: hostPattern(host), matchesAll: /^[*.]+$/.test(host) };
  }
  const family = familyOf(tool);
  if (family === "Agent") return { ...written, type: family, target: globToRegExp(specifier, restricts) };
  if (family !== tool) return `only Read and Edit take paths, so write ${family}(${specifier})`;
  return `${tool} takes no specifier here`;
}
