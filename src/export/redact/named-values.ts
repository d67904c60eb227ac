// Secrets that only their name gives away, in env files, JSON, YAML, code, commands and addresses.
import type { Finding } from "./finding.js";
import { isSecretValue, SCHEME, type Secrecy, secrecyOf } from "./names.js";
import { isWords } from "./values.js";

const KEYWORD = /(?:pass|pwd|secret|token|key|auth|cookie|credential|pat|sig)[\w.-]{0,24}/.source;
const CLOSING_QUOTE = /(?:\\{0,7}["'`]\]?)?/.source;
const SIGNS = [
  // Kubernetes and its like put the name and the value in two fields.
  /,?(?:\s|\\{1,4}n){1,40}\\?"?value\\?"?: ?|,\\?"value\\?":/,
  /: ?(?:str|string|&str) = /,
  /[ \t]{0,40}(?::=|=>|[:=])(?![:=])[ \t]{0,40}/,
  / (?!-)/,
];
const ASSIGNMENT = new RegExp(`(${KEYWORD})(${CLOSING_QUOTE})(${SIGNS.map(({ source }) => source).join("|")})`, "gi");
const NAME_CHARACTER = /[\w.-]/;
const MAX_NAME = 64;

const OPENING_QUOTE = /[bfr]?(\\{0,7}["'`])/y;
const BLOCK_SCALAR = /[|>][+-]?(?:\r?\n|\\{1,4}n)[ \t+]{1,80}/y;
const CODE =
  /[&*!@]{0,2}[A-Za-z_$][\w$.?:]{0,80}(?:[([<]|!\()|[([{<]|(?:process\.env|os\.environ|self|this|env|var)\./y;
const UNCLOSED = /(?=[^([{<\s]{0,80}[([{<][^\s([{<])[^\s"'`\\)\]}>,]{1,100}(?:$|[\r\n]|\\{1,4}[nr])/y;
/** A backslash ends it only where it starts an escape. */
const BARE = /[^\s"'`\\]*(?:\\[^\s"'`\\nrtu][^\s"'`\\]*){0,16}/y;
const IN_ADDRESS = /[^\s"'`\\&#)]*/y;
const REST_OF_LINE = /[^\n\r"'`\\]*/y;
const LINE_END = /[ \t]{0,8}(?:$|[\r\n#]|\\{1,4}[nr])/y;
const TYPE = /^(?:[iuf](?:nt|loat)?\d*|bool|boolean|number|bytes|any|unknown|object|text|read|write|inherit)$/;
const TYPE_NAME = /(?:Str|String|Text|Bytes|Buffer|Type|Field|Object|Key|Token|Secret)$|^Password$/;

function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

interface Assignment {
  name: string;
  secrecy: Secrecy;
  sign: string;
  isInAddress: boolean;
  /** Where the value starts. */
  at: number;
}

interface Value {
  start: number;
  end: number;
  isSecret: boolean;
}

export function findNamedValues(text: string): Finding[] {
  const findings: Finding[] = [];
  let position = 0;
  for (let match = matchAt(ASSIGNMENT, text, 0); match; match = matchAt(ASSIGNMENT, text, position)) {
    const { 0: whole, 1: tail = "", 2: quote, 3: sign = "", index } = match;
    position = index + whole.length;
    const start = startOfName(text, index);
    const name = text.slice(start, index) + tail;
    if (sign === " " && (quote || !name.startsWith("--"))) continue;
    // A test runner's verdict.
    if (name === "PASS" && sign !== "=") continue;
    const secrecy = secrecyOf(name);
    if (!secrecy) continue;
    const assignment = { name, secrecy, sign, isInAddress: /[?&]/.test(text.charAt(start - 1)), at: position };
    const value = quotedValue(text, assignment) ?? bareValue(text, assignment);
    if (value.isSecret) findings.push({ kind: "named-value", start: value.start, end: value.end });
    // Going on from its end, no stretch is read as a value twice.
    position = value.end;
  }
  return findings;
}

function startOfName(text: string, keywordAt: number): number {
  let start = keywordAt;
  while (keywordAt - start < MAX_NAME && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
  return text[start - 1] === "\\" && /[nrt]/.test(text.charAt(start)) ? start + 1 : start;
}

function quotedValue(text: string, { secrecy, at }: Assignment): Value | undefined {
  const [opening, quote] = matchAt(OPENING_QUOTE, text, at) ?? [];
  if (!opening || !quote) return undefined;
  const start = at + opening.length;
  const depth = quote.length - 1;
  let end = start;
  // In JSON within JSON the quotes have backslashes of their own, and one that is part of the value has more.
  for (let backslashes = 0; end < text.length && text[end] !== "\n"; end++) {
    if (text[end] === quote.at(-1) && (backslashes < depth || backslashes % (2 * depth + 2) === depth)) {
      end -= Math.min(backslashes, depth);
      break;
    }
    backslashes = text[end] === "\\" ? backslashes + 1 : 0;
  }
  const value = text.slice(start, end);
  const scheme = SCHEME.exec(value)?.[0].length ?? 0;
  // In `print("token: " + token)` the quote closes a string.
  const isSecret = !/^(?:[\s,;)}\]]|\\n)/.test(value) && isSecretValue(secrecy, value.slice(scheme));
  return { start: start + scheme, end: isSecret ? end : start, isSecret };
}

function bareValue(text: string, assignment: Assignment): Value {
  const { name, secrecy, sign, isInAddress, at } = assignment;
  const lead = matchAt(BLOCK_SCALAR, text, at) ?? SCHEME.exec(text.slice(at, at + 16));
  const start = at + (lead?.[0].length ?? 0);
  const isEnvironment = sign === "=" && (isInAddress || /^[-+]?[A-Z\d_]+$|^--/.test(name));
  const code = matchAt(CODE, text, start)?.[0];
  // A generated password can have a bracket too, but seldom closes it.
  const isCode = code && !(isEnvironment && /\d/.test(code)) && !matchAt(UNCLOSED, text, start);
  if (isCode) return { start, end: start, isSecret: false };

  const pattern = isInAddress ? IN_ADDRESS : /cookie$/i.test(name) ? REST_OF_LINE : BARE;
  const stop = start + (matchAt(pattern, text, start)?.[0].length ?? 0);
  let end = stop;
  while (end > start && (isEnvironment ? /[,;]/ : /[,;:)}\]]/).test(text.charAt(end - 1))) end--;
  const value = text.slice(start, end);

  const endsLine = end === stop && matchAt(LINE_END, text, end) !== null;
  const isData = isEnvironment || (isWords(value) ? endsLine && isSetting(assignment, value) : value.length > 4);
  return { start, end, isSecret: isData && !TYPE.test(value) && isSecretValue(secrecy, value) };
}

/** Bare words at the end of a line are a value in YAML or a properties file, but a variable or a type in code. */
function isSetting({ name, sign }: Assignment, words: string): boolean {
  if (sign === "=") return /^[a-z-]+$/.test(words) && !/key|token|^password$|^secret$/.test(words);
  const isVariable = /^[a-z]+[A-Z]|[.?:]/.test(words) || words.toLowerCase() === name.toLowerCase();
  return sign.includes(":") && sign.trim() !== ":=" && !isVariable && !TYPE_NAME.test(words);
}
