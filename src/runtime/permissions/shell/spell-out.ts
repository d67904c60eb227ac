import { resolve } from "node:path";
import { type Command, type CommandArgument, type For, parse, type SyntaxNode, type WordPart } from "unbash";
import type { ListFolder } from "../types.js";
import { globValues } from "./glob-values.js";
import { isHarmlessVariable } from "./variables.js";
import { expandWord, PLAIN_WORD } from "./words.js";

const MAX_COMMANDS = 5000;
const VARIABLE = /^\$(?:(\w+)|\{(\w+)\})$/;
/** Empty, a flag, or a name that is not UTF-8, whose links cannot be looked up. */
const UNSAFE_VALUE = /^$|^-|[\p{Cc}\ufffd]/u;
/** Outside quotes, the shell would split such a value or expand it again. */
const NEEDS_QUOTES = /[\s*?[(\\]/;
/** These change the folder, or can run a command that does. */
const MAY_MOVE = /^(?:cd|pushd|popd|builtin|command|noglob|time)$/;

interface Value {
  text: string;
  /** A glob that found nothing, and so stays as it is. */
  isUnmatched?: boolean;
}
type Values = ReadonlyMap<string, Value>;

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/**
 * Each simple command that a script can run, with `$PWD` and its loops' variables filled in, and an `ls` of each value.
 * Undefined if it has any other expansion, or any syntax that could set a variable or leave the folder.
 * The commands stand for the script only if they all just read.
 */
export function spellOut(script: string, cwd: string, home: string, listFolder?: ListFolder): string[] | undefined {
  const statements = parse(script).commands;
  const first = statements.length === 1 ? statements[0]?.command : undefined;
  const steps = first?.type === "AndOr" && first.operators.every((each) => each === "&&") ? first.commands : [];
  const target = plainCd(steps[0]);
  const speller = new Speller(resolve(cwd, target ?? "."), home, listFolder);
  if (!speller.addAll(target ? steps.slice(1) : statements, new Map())) return undefined;
  return [...speller.commands].map((command) => (target ? `cd ${target} && ${command}` : command));
}

function plainCd(node: SyntaxNode | undefined): string | undefined {
  if (node?.type !== "Command" || node.name?.text !== "cd") return undefined;
  const target = node.args[0]?.text ?? "";
  const isAlone = node.args.length === 1 && node.prefix.length + node.redirects.length === 0;
  return isAlone && PLAIN_WORD.test(target) && !/^[-+]|\.\./.test(target) ? target : undefined;
}

class Speller {
  readonly commands = new Set<string>();
  private count = 0;

  constructor(
    private readonly folder: string,
    private readonly home: string,
    private readonly listFolder: ListFolder | undefined,
  ) {}

  addAll(nodes: readonly SyntaxNode[], values: Values): boolean {
    return nodes.every((node) => this.add(node, values));
  }

  private add(node: SyntaxNode, values: Values, isPiped = false): boolean {
    switch (node.type) {
      case "Statement":
        return !node.background && this.add(node.command, values);
      case "CompoundList":
      case "AndOr":
        return this.addAll(node.commands, values);
      case "Pipeline":
        return node.prefixes.length === 0 && node.commands.every((each, at) => this.add(each, values, at > 0));
      case "If": {
        const branches = [node, ...node.elif].flatMap((branch) => [branch.clause, branch.then]);
        return this.addAll(node.else ? [...branches, node.else] : branches, values);
      }
      case "For":
        return this.addLoop(node, values);
      case "Command":
        return this.addCommand(node, values, isPiped);
      default:
        return false;
    }
  }

  private addLoop({ name: { value: name }, wordlist = [], body }: For, values: Values): boolean {
    // An inner loop would change the outer one's variable, and the shell sets `_` itself.
    if (values.has(name) || !/^[a-z]/.test(name) || !isHarmlessVariable(name) || wordlist.length === 0) return false;
    return wordlist.every((word) =>
      this.valuesOf(word, values)?.every(
        (value) => this.addValue(value) && this.add(body, new Map(values).set(name, value)),
      ),
    );
  }

  private valuesOf(node: CommandArgument, values: Values): Value[] | undefined {
    const spelled = this.spell(node, values);
    const loop = spelled === undefined ? undefined : parse(`for _ in ${spelled}; do :; done`).commands[0]?.command;
    const [word] = (loop?.type === "For" && loop.wordlist?.flatMap((each) => expandWord(each, this.home))) || [];
    if (!word || word.isComputed) return undefined;
    if (word.glob === undefined) return [{ text: word.value }];
    const found = globValues(word.glob, this.folder, this.listFolder);
    const matches = found?.names.map((text) => ({ text }));
    return matches && (found?.isFound ? matches : [...matches, { text: word.value, isUnmatched: true }]);
  }

  private addValue({ text }: Value): boolean {
    this.commands.add(`ls ${quoted(text)}`);
    return !UNSAFE_VALUE.test(text) && ++this.count <= MAX_COMMANDS;
  }

  private addCommand({ name, args, prefix, redirects }: Command, values: Values, isPiped: boolean): boolean {
    if (!name || prefix.length > 0 || !/^[\w[-]+$/.test(name.text) || MAY_MOVE.test(name.text)) return false;
    const words = [name.text, ...args.map((word) => this.spell(word, values))];
    for (const redirect of redirects) {
      const { descriptor, operator } = redirect;
      if (redirect.type !== "Redirect" || !redirect.target || descriptor?.type === "FileDescriptorVariable")
        return false;
      const target = this.spell(redirect.target, values);
      words.push(target && `${descriptor?.value ?? ""}${operator}${target}`);
    }
    this.commands.add((isPiped ? "true | " : "") + words.join(" "));
    return !words.includes(undefined) && ++this.count <= MAX_COMMANDS;
  }

  /** The word as it would be written without variables. */
  private spell(word: CommandArgument, values: Values): string | undefined {
    if (word.type !== "Word") return undefined;
    const { text, parts } = word;
    if (!parts) return text;
    const isAlone = parts.length === 1;
    const pieces = parts.map((part) => {
      if (part.type === "SingleQuoted") return part.text;
      // A bracket or a tilde would take a value otherwise than its quoted spelling.
      if (part.type === "Literal" || part.type === "Glob")
        return text.includes("$") && /[[{~$`\\]/.test(part.text) ? undefined : part.text;
      if (part.type === "DoubleQuoted") {
        const inner = part.parts.map((each) =>
          each.type === "Literal" ? each.value : this.valueIn(each, values)?.text,
        );
        return inner.includes(undefined) ? undefined : quoted(inner.join(""));
      }
      const value = this.valueIn(part, values);
      if (!value) return undefined;
      const isSafe = !NEEDS_QUOTES.test(value.isUnmatched && isAlone ? value.text.replaceAll("*", "") : value.text);
      return isSafe ? quoted(value.text) : undefined;
    });
    return pieces.includes(undefined) ? undefined : pieces.join("");
  }

  private valueIn({ text }: Pick<WordPart, "text">, values: Values): Value | undefined {
    const [, plain, name = plain ?? ""] = VARIABLE.exec(text) ?? [];
    if (name !== "PWD") return values.get(name);
    const value = { text: this.folder };
    return this.addValue(value) ? value : undefined;
  }
}
