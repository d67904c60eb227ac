// Secrets that only their name gives away, in env files, JSON, YAML, code, commands and addresses.
import { type Assignment, nextAssignment, type Value } from "./assignments.js";
import { bareValue, settingValue } from "./bare-values.js";
import type { Finding } from "./finding.js";
import { firstSection, GUTTER, linesUnder, matchAt } from "./lines.js";
import { isSecretValue, SCHEME } from "./names.js";
import { isPassword, isRandom, isWords } from "./values.js";
import { wholeValue } from "./whole-values.js";

const OPENING_QUOTE = /[bfr$]?(?:""(?=")|''(?='))?(\\{0,7}["'`])/y;
const YAML_PROPERTY = /(?:!![a-z]{1,10}|&[\w-]{1,40}) (?=[\w"'|>])/y;
const BLOCK_SCALAR = /[|>][+-]?(?=[ \t]{0,8}(?:[\r\n]|\\{1,4}[nr]))/y;
/** Between the old and the new value, as Terraform plans a change. */
const ARROW = /(?:\\{0,7}["']|null|\(sensitive value\)) -> (?=\\{0,7}["'])/y;
const OLD_VALUE = /"[^"\n]{0,200}/y;
const HERE_DOCUMENT = /<<[-~]?([A-Z]{2,16})(?=\r?\n)/y;
const NEXT_LINE = new RegExp(`\\r?\\n${GUTTER}(?:[-+](?!--))?[ \\t]*([^\\r\\n]*)`, "y");
const MAX_QUOTED_LINES = 60;
const LIST_START = /\[ ?/y;
const LIST_GAP = /\\{0,7}["'`], ?/y;
const ITEM = /^(\\{0,7}["'])?([^\s"'\\()[\]{}]{8,}?)\1[,;]?$/;
/** A short value that is no secret can hold one, as in `${PASSWORD:-…}`. Rereading long ones would be quadratic. */
const MAX_REREAD = 200;

export function findNamedValues(text: string): Finding[] {
  const findings: Finding[] = [];
  let sectionAt: number | undefined;
  let position = 0;
  const isInSection = () => {
    sectionAt ??= firstSection(text);
    return sectionAt < position || sectionAt === 0;
  };
  for (let found = nextAssignment(text, 0); found; found = nextAssignment(text, position)) {
    position = found.at;
    for (const { start, end, isSecret } of valuesOf(text, found, isInSection)) {
      if (isSecret) findings.push({ kind: "named-value", start, end });
      if (isSecret || end - start > MAX_REREAD) position = end;
    }
  }
  return findings;
}

export function valuesOf(text: string, found: Assignment, isInSection = () => false): Value[] {
  if (found.isLoose) {
    const whole = wholeValue(text, found);
    if (whole) return [whole];
    const value = quotedValue(text, found) ?? bareValue(text, found);
    const content = text.slice(value.start, value.end);
    const isQuotedPassword =
      found.secrecy === "certain" && value.start > found.at && content.length >= 8 && isPassword(content);
    const isSecret = value.isSecret && (isQuotedPassword || isRandom(content));
    return isSecret || value.end - value.start > MAX_REREAD ? [{ ...value, isSecret }] : [];
  }
  const assignment = { ...found, at: found.at + (matchAt(YAML_PROPERTY, text, found.at)?.[0].length ?? 0) };
  const several = blockScalar(text, assignment) ?? items(text, assignment);
  if (several.length > 0) return several;
  const whole = wholeValue(text, assignment);
  if (whole || found.sign === ">") return whole ? [whole] : [];
  const quoted = quotedValue(text, assignment);
  const arrowAt = quoted?.isSecret
    ? quoted.end
    : assignment.at + (matchAt(OLD_VALUE, text, assignment.at)?.[0].length ?? 0);
  const arrow = matchAt(ARROW, text, arrowAt)?.[0];
  if (arrow)
    return [quoted, quotedValue(text, { ...assignment, at: arrowAt + arrow.length })].filter(
      (value) => value !== undefined,
    );
  const later = laterLines(text, assignment, quoted);
  if (quoted || later.length > 0) return quoted ? [quoted, ...later] : later;
  const bare = settingValue(text, assignment, isInSection) ?? bareValue(text, assignment);
  const longer = bare.isSecret && bare.start === assignment.at ? wholeValue(text, assignment, true) : undefined;
  return [longer && longer.end > bare.end ? longer : bare];
}

/** Those of a here-document, or of a quoted value that is closed only at the end of a later line. */
function laterLines(text: string, { secrecy, sign, at }: Assignment, first: Value | undefined): Value[] {
  const { 0: header = "", 1: word } = matchAt(HERE_DOCUMENT, text, at) ?? [];
  const closer = word ?? /^(?:"""|'''|["'`])/.exec(text.slice(at, at + 3))?.[0];
  let position = first?.end ?? at + header.length;
  if (secrecy !== "certain" || !closer || !sign.includes("=") || (first && closer.length === 1 && !first.isSecret))
    return [];
  const values: Value[] = [];
  for (let count = 0, line = matchAt(NEXT_LINE, text, position); line && count < MAX_QUOTED_LINES; count++) {
    const { 0: whole, 1: content = "" } = line;
    position += whole.length;
    const length = content.includes(closer) ? content.indexOf(closer) : content.length;
    const start = position - content.length;
    if (length > 0 && !content.startsWith("-----")) values.push({ start, end: start + length, isSecret: true });
    if (length < content.length) return /^[,;]?$/.test(content.slice(length + closer.length)) ? values : [];
    // The quote was never closed, and this is the next setting.
    if (!word && /^[\w.-]{1,64} ?= ?[^=]/.test(content)) break;
    line = matchAt(NEXT_LINE, text, position);
  }
  return [];
}

/** Line by line, so that a diff keeps its shape. */
function blockScalar(text: string, { secrecy, nameAt, at }: Assignment): Value[] | undefined {
  const header = matchAt(BLOCK_SCALAR, text, at)?.[0];
  if (!header) return undefined;
  const values: Value[] = [];
  for (const { start, content } of linesUnder(text, nameAt, at + header.length)) {
    // A whole file under the name: its lines are read as any others are.
    if (/^-----|^[\w.-]{1,64}(?:: | = )/.test(content)) break;
    // In an escaped text, a quote ends it.
    const line = /^[^"]*/.exec(content)?.[0] ?? "";
    const continues = secrecy === "certain" && values.length > 0;
    if (!continues && !isSecretValue(secrecy, line)) break;
    if (line) values.push({ start, end: start + line.length, isSecret: true });
  }
  return values;
}

/** Those of a list, or a value that stands on the line after its name. Words there are more likely code. */
function items(text: string, assignment: Assignment): Value[] {
  const values: Value[] = [];
  const bracket = matchAt(LIST_START, text, assignment.at)?.[0];
  const at = assignment.at + (bracket?.length ?? 0);
  for (let item = bracket ? quotedValue(text, { ...assignment, at }) : undefined; item?.isSecret; ) {
    if (!isRandom(text.slice(item.start, item.end))) break;
    values.push(item);
    const gap = matchAt(LIST_GAP, text, item.end)?.[0];
    item = gap ? quotedValue(text, { ...assignment, at: item.end + gap.length }) : undefined;
  }
  for (const { start, content } of linesUnder(text, assignment.nameAt, at)) {
    const [, quote = "", item] = ITEM.exec(content) ?? [];
    if (!item || !(quote ? !isWords(item) : isRandom(item)) || !isSecretValue(assignment.secrecy, item)) break;
    values.push({ start: start + quote.length, end: start + quote.length + item.length, isSecret: true });
  }
  return values;
}

function quotedValue(text: string, { name, secrecy, at }: Assignment): Value | undefined {
  const [opening, quote] = matchAt(OPENING_QUOTE, text, at) ?? [];
  if (!opening || !quote) return undefined;
  const start = at + opening.length;
  const depth = quote.length - 1;
  let end = start;
  // In JSON within JSON the quotes have backslashes of their own, and one that is part of the value has more.
  for (let backslashes = 0; end < text.length && text[end] !== "\n" && text[end] !== "\r"; end++) {
    if (quote === "'" && text.startsWith("'\\''", end)) {
      // How a shell puts a quote within a value. YAML and SQL double it.
      end += 3;
    } else if (quote === "'" && /^''[^']/.test(text.slice(end, end + 3)) && end > start && opening.length < 3) {
      end++;
    } else if (text[end] === quote.at(-1) && (backslashes < depth || backslashes % (2 * depth + 2) === depth)) {
      end -= Math.min(backslashes, depth);
      break;
    }
    backslashes = text[end] === "\\" ? backslashes + 1 : 0;
  }
  const value = text.slice(start, end);
  const scheme = SCHEME.exec(value)?.[0].length ?? 0;
  // In `print("token: " + token)` the quote closes a string.
  const closes = /^(?:[\s,;)}\]]|\\+n)/.test(value) && (!/^[,;)}\]]\S/.test(value) || isWithin(text, at, quote));
  // A constant that spells its own name, as in `GRANT_REFRESH_TOKEN = "refresh_token"`.
  const isOwnName = value.includes("_") && name.toLowerCase().endsWith(value);
  const isSecret = !closes && !isOwnName && isSecretValue(secrecy, value.slice(scheme));
  return { start: start + scheme, end: isSecret ? end : start, isSecret };
}

/** An odd number of such quotes stand before it in its line, or the line is too long to tell. */
function isWithin(text: string, at: number, quote: string): boolean {
  const before = text.slice(Math.max(0, at - MAX_REREAD), at);
  if (at > MAX_REREAD && !/\n|\\n|"(?:: ?)$/.test(before)) return true;
  return (
    before
      .slice(before.lastIndexOf("\n") + 1)
      .replace(quote.length > 1 ? /$/ : /\\./g, "")
      .split(quote).length %
      2 ===
    0
  );
}
