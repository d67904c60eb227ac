// Secrets that are given to well-known commands, wherever such a command stands: in a call, a script, a list or a sentence.
import { type Command, parse, type SyntaxNode } from "unbash";
import { COMMAND_RULES, type CommandRule, SETTERS } from "./command-rules.js";
import type { Finding } from "./finding.js";
import { BACKSLASHES, findInLayer, type Layer, type Quoted, quotedIn } from "./layers.js";
import { matchAt, matchesIn } from "./lines.js";
import { isSecretValue, secrecyOf } from "./names.js";
import { isGenerated, isLocation, isPlaceholder } from "./values.js";

/** A word of a command, and where it starts in the text. */
interface Word {
  text: string;
  value: string;
  at: number;
}

const MAX_DEPTH = 6;
const MAX_COMMAND = 8192;
const MAX_LOOK_BACK = 1000;
/** A command is read no further than this many later ones, or substitutions, so that no text is parsed often or deeply. */
const MAX_INNER = 8;

const STARTS = [...COMMAND_RULES.map(({ start }) => start), SETTERS].map(({ source }) => source).join("|");
/** In a list, quotes and commas part the words. */
const ANY_START = new RegExp(
  `(\\b|\\\\n)(?:${STARTS.replace(/(?<!=) /g, `(?: |\\\\*["'],\\s*\\\\*["'])`)})(?![\\w:/-])`,
  "g",
);
const whole = (pattern: RegExp | undefined, rest: string) => pattern && new RegExp(`^(?:${pattern.source})${rest}`);
const RULES = COMMAND_RULES.map((rule) => ({
  ...rule,
  start: whole(rule.start, "(?:\\.exe)?(?!\\S)") as RegExp,
  flags: whole(rule.flags, "(?:$|(?<=--[\\w-]+)=|(?<=^-[A-Za-z]+)(?<!^-[a-z]{4,}))"),
  attached: whole(rule.attached, "(?=.)"),
}));
const SETTER = whole(SETTERS, " ") as RegExp;

const LINES = /(?:[^\n\r\\]|\\\r?\n|\\)*/y;
const CONTINUATION = /\\\r?\n(?: {0,7}\d{1,7}[→\t]|[-+](?= ))?|\r/g;
const ITEM = /"(?:[^"\\\n]|\\.){0,1000}"|'[^'\n]{0,1000}'/.source;
const GAP = /,\s{0,40}(?:"?args"?: ?\[\s{0,40})?/.source;
const LIST = new RegExp(`(?:${ITEM})(?:${GAP}(?:${ITEM})){1,64}`, "y");
const LIST_PARTS = new RegExp(`${ITEM}|${GAP}`, "g");
const PRINTER = /(?<![\w-])(?:echo|printf|cat) /g;
const PIPE_AT_END = /\|[\s\\]{0,40}[^|;&\n]{0,200}$/;
const VARIABLE = /^"?\$\{?(\w{1,64})\}?"?$/;
/** After a flag, these show a sentence or a manual, and two ports show `docker run`. */
const NO_SECRET =
  /^(?:an?|and|are|as|can|for|from|i[fnst]|o[fnr]|the|to|will|with|which|flag|option|argument|command|fails|pass(?:word)?|token|secret|value|\[[\w|-]+\]|\d+:\d+|--?[a-z-]*)[.,:]?$|^[A-Z_]*(?:PASS(?:WORD)?|TOKEN|KEY|SECRET|VALUE)[.,:]?$/;

export function findInCommands(text: string, depth = 0): Finding[] {
  const starts = matchesIn(text, ANY_START)
    .map(({ 1: before = "", index }) => index + before.length)
    // The end of a flag or of a longer name.
    .filter((at) => !/[^\n]-$/.test(text.slice(Math.max(0, at - 2), at)));
  if (starts.length === 0 || depth > MAX_DEPTH) return [];
  const findings: Finding[][] = [];
  const stretches = quotedIn(text, "\"'`");
  let quoted: Quoted | undefined = stretches.next().value;
  let done = 0;
  for (const [position, at] of starts.entries()) {
    if (at < done) continue;
    while (quoted && quoted.end <= at) quoted = stretches.next().value;
    // An error can quote a whole list without escapes, and then the quotes pair wrongly.
    const list = text[at - 2] === "[" ? listAt(text, at - 1) : undefined;
    const layer = list ?? (quoted && quoted.start <= at ? layerOf(text, quoted) : undefined);
    if (layer) {
      done = layer.end;
      findings.push(findInLayer(text, layer, (inner) => findInCommands(inner, depth + 1)));
    } else {
      const from = Math.max(at - MAX_LOOK_BACK, starts[position - MAX_INNER] ?? 0);
      findings.push(secretsOf(text, from, at, starts[position + MAX_INNER] ?? text.length));
    }
  }
  return findings.flat();
}

/** The secrets of a command that comes as a list of its words, each with its places in that word. */
export function findInArguments(words: string[]): Finding[][] {
  const spelt = words.map((word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replace(/['\n]/g, '"')}'`));
  const findings = findInCommands(spelt.join(" "));
  let next = 0;
  return spelt.map((word, position) => {
    const [at, offset] = [next, next + (word === words[position] ? 0 : 1)];
    next += word.length + 1;
    return findings
      .filter(({ start, end }) => start >= at && end < next)
      .map(({ kind, start, end }) => ({ kind, start: start - offset, end: end - offset }));
  });
}

/** The script in a quoted stretch, or that which a list of quoted words makes. */
function layerOf(text: string, { quote, start, end }: Quoted): Layer | undefined {
  const content = text.slice(start, end);
  const list = /\s/.test(content) ? undefined : listAt(text, start - 1);
  if (list) return list;
  // Within `"$(…)"`, a quote opens another word.
  if (quote === '"' && content.lastIndexOf("$(") > content.lastIndexOf(")") && !content.includes("\\"))
    return undefined;
  return { start, end, ...(quote === '"' ? BACKSLASHES : { escapes: /'\\''/g, decode: () => "'" }) };
}

function listAt(text: string, start: number): Layer | undefined {
  const list = matchAt(LIST, text, start)?.[0];
  const decode = (part: string) => (part.startsWith(",") ? " " : /^.[\w./-]+.$/.test(part) ? part.slice(1, -1) : part);
  return list ? { start, end: start + list.length, escapes: LIST_PARTS, decode } : undefined;
}

function secretsOf(text: string, from: number, at: number, limit: number): Finding[] {
  const { words, input } = commandAt(text, at, limit);
  const line = words.map(({ value }) => value).join(" ");
  const found: (Finding | undefined)[] = [];
  const take = (word: Word, skipped = 0, rule?: Pick<CommandRule, "after" | "before">) =>
    found.push(secretIn(definitionOf(word, text, from) ?? word, skipped, rule));

  for (const rule of RULES) {
    const start = rule.start.exec(line)?.[0];
    if (!start || rule.only?.test(line) === false) continue;
    const rest = words.slice(start.split(" ").length);
    for (let position = 0; position < rest.length; position++) {
      const word = rest[position] as Word;
      const flag = (rule.flags ?? rule.attached)?.exec(word.value)?.[0];
      if (!flag) continue;
      const next = flag === word.value ? rest[++position] : undefined;
      take(next ?? word, next ? 0 : flag.length, rule);
      if (rule.firstOnly) break;
    }
    for (const word of rule.operands?.(operandsOf(rest)) ?? []) take(word, 0, rule);
    if (rule.input?.test(line)) for (const word of input.concat(pipedTo(text, from, at))) take(word, 0, rule);
  }
  const setter = SETTER.exec(line)?.[0];
  const [name, value] = setter ? operandsOf(words.slice(setter.split(" ").length - 1)) : [];
  const secrecy = name && secrecyOf(name.value.replace(/^.*[:/]/, ""));
  if (secrecy && value && isSecretValue(secrecy, value.value)) take(value);
  return found.filter((finding) => finding !== undefined);
}

const operandsOf = (words: Word[]) => words.filter(({ value }) => !value.startsWith("-"));

/** The words of the command that starts here, and what a here-string or a here-document gives it. */
function commandAt(text: string, at: number, limit: number): { words: Word[]; input: Word[] } {
  const window = text.slice(at, Math.min(limit, at + MAX_COMMAND));
  const line = matchAt(LINES, window, 0)?.[0] ?? "";
  const script = (line.includes("<<") ? window : line).replace(CONTINUATION, (gap) => " ".repeat(gap.length));
  const command = firstCommandOf(parse(script.slice(0, matchesIn(script, /\$[({]/g)[MAX_INNER]?.index)).commands[0]);
  const wordOf = (word: { text: string; value: unknown; pos: number }): Word => ({
    text: word.text,
    value: typeof word.value === "string" ? word.value : word.text,
    at: at + word.pos,
  });
  const input = (command?.redirects ?? []).flatMap((redirect) => {
    if (redirect.type === "HereString" && redirect.target) return [wordOf(redirect.target)];
    if (redirect.type !== "HereDoc") return [];
    const { 1: gutter = "", 2: first = "" } =
      /^( {0,7}\d{1,7}[→\t]|\+(?=.*\n\+)|)((?:.*\S)?)/.exec(redirect.body.text) ?? [];
    return [{ text: first, value: first, at: at + redirect.body.pos + gutter.length }];
  });
  return { words: command?.name ? [command.name, ...command.args].map(wordOf) : [], input };
}

function firstCommandOf(node: SyntaxNode | undefined): Command | undefined {
  if (node?.type === "Statement") return firstCommandOf(node.command);
  if (node?.type === "Pipeline" || node?.type === "AndOr") return firstCommandOf(node.commands[0]);
  return node?.type === "Command" ? node : undefined;
}

/** What `echo`, `printf` or `cat` pipes to the command at `at`. */
function pipedTo(text: string, from: number, at: number): Word[] {
  const before = text.slice(from, at);
  const pipe = PIPE_AT_END.exec(before)?.index ?? 0;
  const printer = matchesIn(before.slice(0, pipe), PRINTER).at(-1);
  if (!printer) return [];
  const { words, input } = commandAt(text, from + printer.index, at + MAX_LOOK_BACK);
  if (printer[0] === "cat ") return input;
  const word = words.length > 1 ? words.at(-1) : undefined;
  if (!word || text.slice(word.at + word.text.length, from + pipe).trim() !== "") return [];
  const bare = word.text.replace(/(?:\\n|\n)["']$/, "");
  return [bare === word.text ? word : { ...word, text: bare, value: word.value.replace(/(?:\\n|\n)$/, "") }];
}

/** For `"$NAME"`, the value that the script gave it shortly before. */
function definitionOf(word: Word, text: string, from: number): Word | undefined {
  const name = VARIABLE.exec(word.text)?.[1];
  const at = name ? from + text.slice(from, word.at).lastIndexOf(`${name}=`) : -1;
  if (!name || at < from || /\w/.test(text.charAt(at - 1))) return undefined;
  return commandAt(text, at + name.length + 1, word.at).words[0];
}

/** The part of a word that is the secret, within its quotes. */
function secretIn(word: Word, skipped: number, rule: Pick<CommandRule, "after" | "before"> = {}): Finding | undefined {
  const { text, value, at } = word;
  const lead = rule.after ? rule.after.exec(value.slice(skipped))?.[0] : "";
  if (lead === undefined) return undefined;
  const tail = rule.before?.exec(value)?.[0] ?? "";
  const secret = value.slice(skipped + lead.length, value.length - tail.length);
  if (isPlaceholder(secret) || NO_SECRET.test(secret) || /^"?`/.test(text)) return undefined;
  if (isLocation(secret) && !isGenerated(secret)) return undefined;

  let start = 0;
  for (const character of value.slice(0, skipped + lead.length)) start = text.indexOf(character, start) + 1;
  if (/^\$?["']/.test(text.slice(start)) && text[start] !== secret[0]) start += text[start] === "$" ? 2 : 1;
  const end = text.length - tail.length - (/(?<!\\)["']$|\\\\["']$/.test(text) ? 1 : 0);
  return start < end ? { kind: "password", start: at + start, end: at + end, secret } : undefined;
}
